import { type Child, createContext, type FC, type PropsWithChildren, useContext } from "hono/jsx";
import { FORM_FIELD, PAGE_FIELD } from "../../http/forms.ts";
import { usePage } from "./page-state.ts";
import { inOwnersWords, isAbout, problemsOf } from "./problems.tsx";

// A field is declared once, where it is drawn. When its form is shown again, it finds its own value and problem.

const CurrentForm = createContext<{ id: string; sent: URLSearchParams | undefined } | undefined>(undefined);

interface FormProps {
  action: string;
  /** Needed only to tell apart two forms on one page that have the same action. */
  id?: string;
  class?: string;
  /** Narrows what is shown again, where a value that was sent may since have gone out of date. */
  keeps?: URLSearchParams;
  enctype?: "multipart/form-data";
  [data: `data-${string}`]: string | undefined;
}

/** Every form that changes something. A search or a filter is a plain `<form>`, with the same fields in it. */
export const Form: FC<PropsWithChildren<FormProps>> = ({ action, id = action, keeps, children, ...attributes }) => {
  const { address, attempt } = usePage();
  const sent = attempt?.form === id ? (keeps ?? attempt.values) : undefined;
  return (
    <form method="post" action={action} {...attributes}>
      <input type="hidden" name={FORM_FIELD} value={id} />
      <input type="hidden" name={PAGE_FIELD} value={address} />
      <CurrentForm.Provider value={{ id, sent }}>{children}</CurrentForm.Provider>
    </form>
  );
};

/** What was sent, if the enclosing form is being shown again. */
export function useSentValues(): URLSearchParams | undefined {
  return useContext(CurrentForm)?.sent;
}

interface Declaration {
  name: string;
  label: string;
  hint?: string;
  /** The Ledger's name for it, where that is not `name`. */
  refusedAs?: string;
}

interface FieldState {
  attributes: { id: string; "aria-invalid"?: "true"; "aria-describedby"?: string };
  /** Its hint and its problem. */
  notes: Child;
}

function useField({ name, label, hint, refusedAs = name }: Declaration): FieldState {
  const [page, form] = [usePage(), useContext(CurrentForm)];
  const id = `${form?.id ?? "field"}-${name}`.replaceAll(/[^\w-]+/g, "-").replace(/^-/, "");
  const mayBeRefused = form === undefined || form.sent !== undefined;
  page.hasInputs = true;
  if (mayBeRefused) page.fields.set(refusedAs, { id, label });

  const problems = mayBeRefused && page.refusal ? problemsOf(page.refusal) : [];
  const problem = problems.find((each) => isAbout(each, refusedAs));
  const described = [hint && `${id}-hint`, problem && `${id}-problem`].filter(Boolean).join(" ");
  return {
    attributes: { id, "aria-invalid": problem && "true", "aria-describedby": described || undefined },
    notes: (
      <>
        {hint && <small id={`${id}-hint`}>{hint}</small>}
        {problem && (
          <small id={`${id}-problem`} class="problem">
            {inOwnersWords(problem, page.fields)}
          </small>
        )}
      </>
    ),
  };
}

const Labelled: FC<PropsWithChildren<{ label: string; field: FieldState }>> = ({ label, field, children }) => (
  <div class="field">
    <label for={field.attributes.id}>{label}</label>
    {children}
    {field.notes}
  </div>
);

interface FieldProps extends Declaration {
  /** What it holds at first. */
  value?: string | number;
  required?: boolean;
}

interface InputProps extends FieldProps {
  type?: "text" | "password" | "search" | "url" | "date" | "month" | "file";
  inputmode?: "decimal" | "numeric";
  /** "off" keeps the browser from remembering it, as it otherwise does for the Back button. */
  autocomplete?: "off";
  autofocus?: boolean;
}

export const Field: FC<InputProps> = (props) => {
  const { name, label, value, type, required, inputmode, autocomplete, autofocus } = props;
  const field = useField(props);
  const shown = type === "password" || type === "file" ? undefined : (useSentValues()?.get(name) ?? value);
  return (
    <Labelled label={label} field={field}>
      <input
        name={name}
        value={shown}
        {...{ type, required, inputmode, autocomplete, autofocus }}
        {...field.attributes}
      />
    </Labelled>
  );
};

export const TextArea: FC<FieldProps & { rows?: number; wrap?: "off" }> = (props) => {
  const { name, label, value = "", required, rows = 3, wrap } = props;
  const field = useField(props);
  return (
    <Labelled label={label} field={field}>
      <textarea {...{ name, required, rows, wrap }} spellcheck={false} {...field.attributes}>
        {/* A browser drops one line break here, and pasted rows must keep their numbers. */}
        {`\n${useSentValues()?.get(name) ?? value}`}
      </textarea>
    </Labelled>
  );
};

export type Options = readonly (readonly [value: string, label: string, hint?: string])[];

export const Select: FC<FieldProps & { options: Options }> = (props) => {
  const { name, label, value, required, options } = props;
  const field = useField(props);
  const chosen = useSentValues()?.get(name) ?? value;
  return (
    <Labelled label={label} field={field}>
      <select name={name} required={required} {...field.attributes}>
        {options.map(([option, text]) => (
          <option value={option} selected={option === chosen}>
            {text}
          </option>
        ))}
      </select>
    </Labelled>
  );
};

interface ChoiceProps {
  type: "radio" | "checkbox";
  name: string;
  value: string;
  label: Child;
  hint?: string;
  /** Whether it is ticked at first. */
  checked?: boolean;
  /** It was not on the form that was sent, so its absence there does not untick it. */
  isNew?: boolean;
  required?: boolean;
  /** "Select all" passes it over. */
  isTickedAlone?: boolean;
}

/** One box. Put it in a `Group` if a refusal can be about it. */
export const Choice: FC<ChoiceProps> = ({
  type,
  name,
  value,
  label,
  hint,
  checked,
  isNew,
  required,
  isTickedAlone,
}) => {
  const sent = useSentValues();
  const isAsSent = sent && !isNew && (type === "checkbox" || sent.has(name));
  usePage().hasInputs = true;
  return (
    <label class="choice">
      <input
        {...{ type, name, value, required }}
        data-alone={isTickedAlone ? "" : undefined}
        checked={isAsSent ? sent.has(name, value) : checked}
      />
      <span>
        {label}
        {hint !== undefined && <small>{hint}</small>}
      </span>
    </label>
  );
};

/** Boxes that answer one question. */
export const Group: FC<PropsWithChildren<Declaration>> = ({ children, ...declaration }) => {
  const { attributes, notes } = useField(declaration);
  return (
    <fieldset {...attributes} tabindex={-1}>
      <legend>{declaration.label}</legend>
      {notes}
      {children}
    </fieldset>
  );
};

export const Choices: FC<Declaration & { type: ChoiceProps["type"]; options: Options; chosen: readonly string[] }> = ({
  type,
  options,
  chosen,
  ...declaration
}) => (
  <Group {...declaration}>
    {options.map(([value, label, hint]) => (
      <Choice {...{ type, value, label, hint }} name={declaration.name} checked={chosen.includes(value)} />
    ))}
  </Group>
);

/** It keeps its first value when the form is shown again, as an idempotency key must. */
export const Hidden: FC<{ name: string; value: string | undefined }> = ({ name, value }) => (
  <input type="hidden" name={name} value={useSentValues()?.get(name) ?? value} />
);

/** Carries a form's values through a page that comes between. */
export const Carried: FC<{ values: URLSearchParams; prefix?: string }> = ({ values, prefix = "" }) => (
  <>
    {[...values].map(([name, value]) => (
      <input type="hidden" name={prefix + name} value={value} />
    ))}
  </>
);

/** The page's script shows it, and ticks with it every box of that name in its form. */
export const SelectAll: FC<{ name: string; count: number; which?: string }> = ({ name, count, which }) => (
  <>
    {count > 1 && (
      <label class="choice needs-script">
        <input type="checkbox" data-selects={name} /> Select all {count} {which}
      </label>
    )}
  </>
);
