// Turns notifications on for this browser. The form has a part for each state, and one is shown.

function showState(form, state) {
  for (const part of form.querySelectorAll("[data-state]"))
    part.hidden = !part.dataset.state.split(" ").includes(state);
}

async function digestOf(text) {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function stateOf({ dataset }) {
  if (!("PushManager" in window && "serviceWorker" in navigator)) return "unable";
  if (Notification.permission === "denied") return "blocked";
  const registration = await navigator.serviceWorker.getRegistration(dataset.scope);
  const subscription = await registration?.pushManager.getSubscription();
  return subscription && dataset.known.includes(await digestOf(subscription.endpoint)) ? "on" : "off";
}

async function refresh() {
  const form = document.querySelector("form[data-push-key]");
  if (form) showState(form, await stateOf(form).catch(() => "unable"));
}

async function turnOn(form) {
  const { pushKey, scope, worker } = form.dataset;
  // Safari asks only straight after a tap.
  if ((await Notification.requestPermission()) !== "granted") return refresh();
  await navigator.serviceWorker.register(worker, { scope });
  const { pushManager } = await navigator.serviceWorker.ready;
  // One that Randgate does not know has ended, is somebody else's, or was made under another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: pushKey });
  const { endpoint, keys } = subscription.toJSON();
  for (const [name, value] of Object.entries({ endpoint, ...keys })) form.elements[name].value = value;
  return form.requestSubmit();
}

document.addEventListener("click", ({ target }) => {
  const form = target.closest("[data-subscribes]")?.form;
  if (form) turnOn(form).catch(() => showState(form, "failed"));
});

document.addEventListener("answered", () => void refresh());
void refresh();
