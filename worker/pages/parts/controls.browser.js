// "Select all" and "Copy".

document.addEventListener("change", ({ target: all }) => {
  if (all.dataset.selects === undefined) return;
  for (const box of all.form.querySelectorAll(`input[name=${all.dataset.selects}]:not([data-alone])`))
    box.checked = all.checked;
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copies]");
  if (!button) return;
  const [source, label] = [button.previousElementSibling, button.firstElementChild];
  getSelection().selectAllChildren(source);
  label.textContent = await navigator.clipboard.writeText(source.textContent).then(
    () => "Copied",
    () => "Selected: copy it yourself",
  );
});
