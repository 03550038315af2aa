import type { Feature } from "../feature.ts";
import { continueTrial, startTrial } from "./trials.ts";

export { overhearWebhook } from "./trials.ts";

/** `randgate doctor --trial`. It runs here because only the deployment has the credentials, and gets the webhooks. */
export const trialFeature = {
  operatorHandlers: { start_trial: startTrial, continue_trial: continueTrial },
} satisfies Feature;
