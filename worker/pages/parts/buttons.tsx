import type { FC, PropsWithChildren } from "hono/jsx";
import { Form } from "./form.tsx";
import { usePage } from "./page-state.ts";

/** A button that posts to its own address. */
export const Action: FC<PropsWithChildren<{ path: string; tone?: "primary" | "danger" }>> = ({
  path,
  tone = "",
  children,
}) => (
  <Form action={path}>
    <button class={`small ${tone}`}>{children}</button>
  </Form>
);

/**
 * The page's one main button, of class `primary`, with any lesser choices. It stays in view above the bottom bar.
 * Put it last, directly in the page or in a form that is not a card.
 */
export const MainAction: FC<PropsWithChildren> = ({ children }) => <div class="actions sticky">{children}</div>;

/** Buttons that each decide something else. Enter in a field presses a form's first button, so the first is a dead one. */
export const Decisions: FC<PropsWithChildren<{ sticky?: boolean }>> = ({ sticky, children }) => (
  <div class={sticky ? "actions sticky" : "actions"}>
    {/* Outside a dialog this method does nothing. A disabled button would be passed over. */}
    <button class="unseen" formmethod="dialog" formnovalidate tabindex={-1} aria-hidden="true" />
    {children}
  </div>
);

/** The file is in the page, so that saving it needs no address that could be opened again unrecorded. */
export const SaveLink: FC<PropsWithChildren<{ name: string; text: string; isMain?: boolean }>> = (props) => (
  <a
    class={props.isMain ? "button primary" : "button"}
    href={`data:text/csv;charset=utf-8,${encodeURIComponent(props.text)}`}
    download={props.name}
  >
    {props.children}
  </a>
);

/** Text to take elsewhere. `what` completes the button's name: "Copy the key". */
export const Copyable: FC<{ text: string; what: string }> = ({ text, what }) => (
  <div class="copyable">
    <code class="copy">{text}</code>
    <button type="button" class="small needs-script" data-copies>
      <span aria-live="polite">Copy</span> <span class="unseen">{what}</span>
    </button>
  </div>
);

/**
 * Makes its page keep itself current, and says what is awaited. "Check now" posts to `check`, or without one
 * shows the page afresh. It is a form, so it goes outside any other.
 */
export const Waiting: FC<PropsWithChildren<{ check?: string }>> = ({ check, children }) => {
  const page = usePage();
  page.waits = true;
  return (
    <div class="notice split waiting">
      <span role="status">{children}</span>
      {check === undefined ? (
        <a class="button small" href={page.address}>
          Check now
        </a>
      ) : (
        <Action path={check}>Check now</Action>
      )}
    </div>
  );
};
