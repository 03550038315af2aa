import type { ProvenApproval, RestoreInChain } from "../../core/audit/approvals.ts";
import type { StandingTotal } from "../../core/audit/standing.ts";
import { counted, visibleText } from "../../core/values/text.ts";
import { exitCodeOf, type Verdict, verifyChainFile } from "../exports/chain-file.ts";
import { EXIT_COULD_NOT_RUN } from "../process/failure.ts";

export interface VerifyOptions {
  checkpoint?: string;
  json?: boolean;
}

export async function verify(file: string, options: VerifyOptions): Promise<void> {
  // A reader such as `head` may leave early, and Node's own exit code would say that the chain is broken.
  process.stdout.on("error", () => process.exit(EXIT_COULD_NOT_RUN));
  let [approvals, withdrawn] = [0, 0];
  const verdict = await verifyChainFile(file, options.checkpoint, (approval) => {
    if (approval.withdrawn_seq !== undefined) withdrawn++;
    // The JSON is one object, written as it becomes known.
    const opening = approvals++ === 0 ? '{"approvals":[' : ",";
    process.stdout.write(options.json ? opening + JSON.stringify(approval) : `${describeApproval(approval)}\n`);
  });
  const json = JSON.stringify(verdict);
  console.log(options.json ? (approvals === 0 ? json : `],${json.slice(1)}`) : describe(verdict, approvals, withdrawn));
  if (!verdict.valid) process.exitCode = exitCodeOf(verdict);
}

function describeApproval(approval: ProvenApproval): string {
  const { seq, name, operator_id, operation, amount_zar, to, intent_id, and_send, withdrawn_seq } = approval;
  const sending = and_send ? ", and asked for it to be sent" : "";
  const withdrawal = withdrawn_seq === undefined ? "" : `. WITHDRAWN in entry ${withdrawn_seq}`;
  // The file is not trusted to keep control characters off the terminal.
  return visibleText(
    `Entry ${seq}: ${name} (${operator_id}) approved R${amount_zar} to ${to} (${operation}, ${intent_id})${sending}${withdrawal}`,
  );
}

function describeStanding({ operation, count, amount_zar }: StandingTotal): string {
  return `Sent with no person, under a standing approval: ${counted(count, "request")} for R${amount_zar} in all (${operation})\n`;
}

function describeRestore({ seq, at, sends }: RestoreInChain): string {
  const lost = `RESTORED in entry ${seq}, at ${at}. What came after the entry before it is lost, with the approvals of ${counted(sends, "request")} that had been sent, or may have been.`;
  return `${visibleText(lost)}\n`;
}

function describe(verdict: Verdict, approvals: number, withdrawn: number): string {
  if (!verdict.valid) {
    const where = verdict.line === undefined ? "" : ` at line ${verdict.line}`;
    return `${verdict.needs_upgrade ? "NOT CHECKED" : "FAILED"}${where}: ${verdict.problem}.`;
  }
  const { entries, hash, checkpoint, standing = [], restores = [] } = verdict;
  const takenBack = withdrawn === 0 ? "" : ` (${withdrawn} withdrawn)`;
  const proven =
    approvals === 0 ? "" : ` Passkey signatures prove the ${counted(approvals, "approval")} above${takenBack}.`;
  const intact = `${restores.map(describeRestore).join("")}${standing.map(describeStanding).join("")}OK: ${entries} entries form an unbroken chain, ending in ${hash}.${proven}`;
  if (!checkpoint)
    return `${intact}\nA cut tail or a full rewrite would not show. To rule them out, add --checkpoint FILE.`;
  const later = entries > checkpoint.seq ? ` It says nothing of the ${entries - checkpoint.seq} after that.` : "";
  return `${intact}\nThe checkpoint, signed by key ${checkpoint.public_key}, confirms entries 1 to ${checkpoint.seq}.${later}`;
}
