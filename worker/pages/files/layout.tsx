import { FILE_COLUMN_LABELS, type FileFormat, MOST_FILE_COLUMNS } from "../../../core/vocabulary/payment-file.ts";
import type { RequestContext } from "../../http/context.ts";
import { readForm } from "../../http/forms.ts";
import { MainAction } from "../parts/buttons.tsx";
import { change } from "../parts/change.tsx";
import { Choices, Field, Form, Group, Select } from "../parts/form.tsx";
import { showPage, showRefusal } from "../parts/render.tsx";
import { may, operate, pathTo } from "../parts/visit.ts";

export const LAYOUT_PATH = "/business/file-layout";

export const FORMAT_LABELS: Record<FileFormat, string> = {
  fnb: "FNB's CSV file",
  absa: "Absa's CSV file",
  template: "A file with my bank's own columns",
  list: "A list to pay by hand",
};

const COLUMN_OPTIONS = [["", "No column"], ...Object.entries(FILE_COLUMN_LABELS)] as const;

export async function showLayout(c: RequestContext): Promise<Response> {
  const layout = await operate(c, "get_file_layout");
  if (layout.status !== "ok") return showRefusal(c, layout);
  return showPage(c, { title: "Payment files", section: "/business" }, (view) => (
    <Form action={pathTo(view, LAYOUT_PATH)}>
      <h1>Payment files</h1>
      <p>
        None of these has been tried at a bank. Start with one small payout, and check it there before you authorise it.
      </p>
      <Choices
        type="radio"
        label="What your bank takes"
        name="format"
        options={Object.entries(FORMAT_LABELS)}
        chosen={[layout.format]}
      />
      <details class="card folded" open={layout.format === "template"}>
        <summary>My bank's own columns</summary>
        <Group label="The columns, in order" name="columns" hint="Copy the order from your bank's template.">
          {Array.from({ length: MOST_FILE_COLUMNS }, (_, index) => (
            <Select
              label={`Column ${index + 1}`}
              name={`column_${index}`}
              options={COLUMN_OPTIONS}
              value={layout.columns?.[index]}
            />
          ))}
        </Group>
        <Field
          label="First row of headings, if it has one"
          name="headings"
          value={layout.headings}
          hint="With commas between them."
        />
      </details>
      {may(view, "act") && (
        <MainAction>
          <button class="primary">Save</button>
        </MainAction>
      )}
    </Form>
  ));
}

export async function saveLayout(c: RequestContext): Promise<Response> {
  const form = await readForm(c);
  const columns = Array.from({ length: MOST_FILE_COLUMNS }, (_, index) => form[`column_${index}`]).filter(Boolean);
  const input =
    form.format === "template" ? { format: form.format, columns, headings: form.headings } : { format: form.format };
  return change(c, "set_file_layout", input, { done: "/business", said: "Saved." });
}
