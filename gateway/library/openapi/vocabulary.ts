// What words mean across HTTP APIs. Nothing here may be particular to one company.
// Words are lower-case and singular. A space also matches its absence, as in "apikey".

/** Matches any of these words or phrases, which may hold regular expressions, as whole words. */
function anyOf(list: string): RegExp {
  const choices = list.split(",").map((phrase) => phrase.trim().replaceAll(" ", " ?"));
  return new RegExp(`\\b(?:${choices.join("|")})\\b`);
}

export const READ_VERBS = anyOf(`get, list, search, fetch, retrieve, describe, look up, find`);
/** These name a read only where something else agrees. */
export const READ_NOUNS = anyOf(`count, info, history, show, view`);
/** A GET with one of these is a read, but they do not make a POST one. */
export const LOOKING_VERBS = anyOf(
  `check, verify, validate, preview, estimate, calculate, render, compare, download, read`,
);
export const CREATE_VERBS = anyOf(
  `create, add, new, insert, register, upload, duplicate, copy, clone, draft, fork, post`,
);
export const UPDATE_VERBS = anyOf(`update, edit, modify, patch, put, set, change, rename, replace, upsert, save, assign,
  unassign, tag, untag, label, mark, star, unstar, pin, unpin, mute, unmute, follow, unfollow, reorder, reopen, unarchive,
  pause, enable, activate, join, refresh, requery, resync`);

/** Those of them that are never also the name of a thing. */
export const SURE_WRITE_VERBS =
  anyOf(`create, add, insert, register, update, edit, modify, rename, upsert, assign, unassign,
  pause, enable, activate, subscribe, initiate, pay, buy, sell, refresh, requery, resync, regenerate, rotate`);
/** Only the words after one of these show whether it is an action. */
export const VERBS_OR_THINGS =
  anyOf(`refund, charge, transfer, capture, close, archive, merge, trigger, run, start, stop,
  block, lock, invite, set, mark, make, place, clear, open, push, share`);

/** Actions that are never also the name of a thing, so they count wherever they stand. */
export const FINAL_VERBS =
  anyOf(`delete, remove, destroy, purge, wipe, erase, truncate, cancel, void, revoke, terminate,
  deactivate, disable, decommission, deregister, unregister, uninstall, unsubscribe, suspend, reset, redact, anonymi[sz]e,
  send, resend, notify, publish, finali[sz]e, approve, reject, decline, accept, confirm, submit, execute, resume, retry,
  rerun, reboot, restart, revert, rollback, overwrite, logout, withdraw, disburse, redeem,
  migrate, promote, upgrade, downgrade, rebuild, resize`);
/** Actions that may also be things, so they count only where a verb stands. */
export const FINAL_WHEN_VERBS =
  anyOf(`archive, close, merge, expire, trigger, dispatch, deploy, run, start, stop, kill, drop,
  clear, flush, block, ban, kick, lock, invite, resolve, release, restore, complete, reverse, force, import, sync, process`);
export const FINAL_STATES = anyOf(`deleted?, cancel(?:l?ed)?, void(?:ed)?, refund(?:ed)?, terminated?, captured?, paid,
  approved?, revoked?, sent, published, closed?, suspended, deactivated, erased, removed?, purged?, rejected, gdpr request`);
/** A field whose value says what the call does. */
export const ACTION_FIELD = /^(?:action|op|operation|command)$/;
/** A flag that deletes or ends something. */
export const FINAL_FLAG =
  /^(?:force|permanent|(?:is )?(?:deleted|closed|cancell?ed|voided)|(?:delete|purge|close|cancel|void|erase)\b.*)$/;
export const FINAL_PROSE =
  /\b(?:irreversibl[ey]|permanently|for good|(?:cannot|can't|can not) be (?:undone|reversed|recovered)|(?:sends?|moves?|transfers?) (?:money|funds))\b/i;

export const MONEY =
  anyOf(`(?:bulk )?charge, refund, transfer, pay, payment(?: \\w+)?, pay out, payroll, pay run, capture,
  (?:direct )?debit, credit, withdrawal, deposit, top up, disbursement, settle, settlement, remittance, reversal, transaction,
  order, trade, buy, sell, purchase, subscription, subscribe, invoice, bill, wire, ach, sepa, mandate, dispute, chargeback,
  split, sweep, balance, fund, funding, money, loan, repayment, donation, tip, cash out, conversion, swap, exchange, cheque,
  (?:over|pre) payment, gift card, voucher, journal`);
export const AMOUNT_FIELD = anyOf(`amount, cent`);
/** Writing one grants or takes money, even on a record that is no payment. */
export const BALANCE_FIELD = /\b(?:balance|credit|credit limit)$/;
/** These say who gets a share of later payments. */
export const ROUTING_FIELD = anyOf(`split, sub account, application fee, transfer data`);
/** A price with one of these is charged again and again, so changing it changes what people pay. */
export const RECURRENCE_FIELD = anyOf(`interval, recurring, frequency, billing (?:period|cycle)`);
/** Their amounts are prices: nothing is paid by writing one. */
export const PRICE_LISTS = anyOf(
  `plan, product, price, sku, coupon, discount, tax, rate, quote, estimate, budget, catalog`,
);
/** Changing only these moves nothing, whatever they belong to. */
export const DESCRIPTIVE_FIELD =
  /\b(?:name|title|description|metadata|note|memo|label|tag|category|comment|timeout|expand)$/;
export const MESSAGES = anyOf(
  `message, sms, mms, e mail, mail, call, fax, notification, invitation, invite, broadcast, tweet`,
);
export const UNSENT = anyOf(`template, draft, setting, preference`);
export const ACCESS_CONTROL =
  anyOf(`permission, role, collaborator, member, membership, owner, ownership, admin, acl, grant,
  policy, protection, ruleset, firewall, (?:allow|white|black|block|deny) list, risk, visibility, access control, delegate, limit,
  add user, sca, authentication, authenticator, passkey, web authn, trusted device, (?:user|account|login) (?:e mail|user name)`);
export const ACCESS_FIELD = /^(?:role|permission|scope|(?:is )?admin|owner|visibility)(?: id)?$/;
/** These do whatever their body says. */
export const OPEN_ENDED = anyOf(
  `graphql, sql, rpc, batch, bulk, command, script, snippet, action, exec, deploy(?:ment)?, dispatche?`,
);

export const CREDENTIALS =
  anyOf(`(?:client )?secret, password, passphrase, passcode, credential, (?:access |auth |refresh )?token,
  (?:api|access|secret|private|public|signing|encryption|ssh|gpg|deploy|ephemeral|license|service account) key, oauth\\d?,
  log in, sign in, sign up, authenticate, impersonate, otp, totp, mfa, 2 fa, (?:two|multi) factor, (?:recovery|backup|authori[sz]ation|device|pairing) code,
  key pair, kube config, env(?:ironment)? var(?:iable)?,
  magic link, cv[cv], saml, sso`);
/** Credentials only where they are the thing acted on, and not a verb or part of a longer name. */
export const BARE_CREDENTIALS =
  /^(?:env|certificate|session|auth)$|^(?:\w+ ){0,2}key$|\b(?:card|set|change|reset|reveal|submit|verify|update) pin\b/;
export const CREDENTIAL_FIELD =
  /(?:secret|password|passphrase|(?:api|secret|private|access|signing) ?key|(?:access|refresh|auth|bearer|session|id|api) token|primary account number)$|^(?:pin|cv[cv]|jwt|credential)$/;

export const DESTINATIONS =
  anyOf(`web hook, hook, callback, (?:event|notification) (?:subscription|endpoint|channel), sink,
  (?:log|audit) (?:drain|stream), destination, forward(?:ing)?, redirect ur[il], mirror`);
export const MONEY_DESTINATIONS = anyOf(`(?:transfer )?recipient, beneficiary, payee, counterparty,
  (?:external|bank|payout|settlement) account, payout method, withdrawal address`);
export const URL_FIELD =
  /\b(?:web ?hook|hook|callback|notify|notification|ipn|postback|redirect|return|success|cancel|failure|forward|forwarding|destination|delivery|fallback|voice|sms|push) (?:url|uri|endpoint|email)$|\b(?:web ?hook|callback|forward(?: to)?)$/;
export const BANK_ACCOUNT_FIELD =
  /\b(?:account number|iban|external account|bank account|bank(?:ing| account)? (?:detail|info|information)|routing number|sort code)$/;
/** An account that is written into one of these stays there, and later payments go to it. */
export const KEPT_RECORDS =
  /\b(?:contact|customer|supplier|vendor|employee|user|profile|invoice|bill|quote|credit note|purchase order)$/;

/** In `/checkout/orders`, "checkout" is only the product's name. */
export const HOSTED_PAGES =
  anyOf(`checkout(?! (?:order|payment|refund|transaction)), portal, hosted (?:page|payment|session), payment (?:link|page), pay link,
  (?:account|login|onboarding|manage|management|dashboard|file|share|sharing) (?:link|session|url),
  (?:public|signed|presigned|object) url`);
export const LINK_PURPOSES = anyOf(
  `manage, update, billing, subscription, upload, signed, presigned, session, onboarding, share`,
);
export const HOSTED_FIELD =
  /^(?:checkout|portal|authori[sz]ation|approval|session|onboarding|login|payment) (?:url|link)$|^access code$/;
export const EXPORTS = anyOf(
  `export, dump, backup, takeout, csv, report run, tarball, zipball, (?:bulk|batch) download, download (?:all|(?:\\w+ ){0,3}archive)`,
);
export const EXPORT_MEDIA = /csv|zip|tar\b|ndjson|jsonl|spreadsheet|excel|parquet/i;
