import { toCents } from "../../../core/values/money.ts";
import { bankReference } from "../../../core/values/text.ts";
import type { MandateRail, RailMandate } from "../contract/mandates.ts";
import type { Read, Sent } from "../contract/rail.ts";
import { StitchClient } from "./client.ts";
import { AMEND_MANDATE, CANCEL_MANDATE, CREATE_MANDATE, GET_MANDATE, REVOKE_MANDATE } from "./documents.ts";
import { money } from "./records.ts";

const MAX_NAME_LENGTH = 35;

export class StitchMandates implements MandateRail {
  constructor(
    private readonly client: StitchClient,
    readonly clientId: string,
    private readonly withRedirect: (url: string) => string,
  ) {}

  async create({ nonce, customer, collection }: Parameters<MandateRail["create"]>[0]): Promise<Sent<RailMandate>> {
    const { contractReference, frequency, first } = collection;
    const details = {
      contractReference,
      collection: {
        collectionFrequency: frequency === "ad_hoc" ? "adHoc" : frequency,
        collectionDay: collection.collectionDay,
        instalmentAmount: money(collection.instalmentCents),
        maximumCollectionAmount: money(collection.maximumCents),
        firstCollectionDate: first?.date,
        firstCollectionAmount: first && money(first.amountCents),
      },
      payerBank: { bankId: customer.bank, accountNumber: customer.accountNumber, accountType: customer.accountType },
      // The longest of the windows, since the link has to reach the customer first.
      authenticationChannel: "auth48Hour",
    };
    const input = {
      nonce,
      payerInformation: {
        payerId: nonce,
        fullName: bankReference(customer.name, MAX_NAME_LENGTH),
        identifyingDocument: { identityDocument: { country: "ZA", number: customer.idNumber } },
      },
      paymentMethods: { debicheck: { enabled: true, details } },
    };
    const sent = await this.client.write(CREATE_MANDATE, { input }, nonce);
    return sent.outcome === "accepted" ? { outcome: "accepted", value: this.#present(sent.value) } : sent;
  }

  amend({ nonce, mandateId, changes }: Parameters<MandateRail["amend"]>[0]): Promise<Sent<void>> {
    const moneyOf = (rands: string | undefined): object | undefined => (rands ? money(toCents(rands)) : undefined);
    const { yearly_increase_zar: increase, yearly_increase_percent: rate } = changes;
    const endsIncrease = increase === "0.00";
    const collection = {
      collectionDay: changes.collection_day,
      instalmentAmount: moneyOf(changes.instalment_zar),
      maximumCollectionAmount: moneyOf(changes.maximum_zar),
      trackingIndicator: changes.tracking,
      amountAdjustmentFrequency: endsIncrease ? "never" : (increase ?? rate) && "annually",
      adjustmentAmount: endsIncrease ? undefined : moneyOf(increase),
      adjustmentRate: rate,
    };
    const debicheck = { authenticationChannel: "auth48Hour", collection };
    const input = { consentRequestId: mandateId, reason: "GENERAL", nonce, debicheck };
    return this.client.write(AMEND_MANDATE, { input }, nonce);
  }

  end({ nonce, mandate, reason }: Parameters<MandateRail["end"]>[0]): Promise<Sent<void>> {
    const isUnanswered = mandate.status === "pending" || mandate.status === "processing";
    const document = isUnanswered ? CANCEL_MANDATE : REVOKE_MANDATE;
    return this.client.write(document, { id: mandate.id, reason: reason.toUpperCase() }, nonce);
  }

  async get(mandateId: string): Promise<Read<RailMandate | undefined>> {
    const read = await this.client.readNode(GET_MANDATE, mandateId);
    return read.ok ? { ok: true, value: read.value && this.#present(read.value) } : read;
  }

  #present(mandate: RailMandate): RailMandate {
    return { ...mandate, url: this.withRedirect(mandate.url) };
  }
}
