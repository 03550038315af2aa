export function isForm(contentType: string): boolean {
  return /urlencoded/i.test(contentType);
}

export function isMultipart(contentType: string): boolean {
  return /^multipart\/form-data/i.test(contentType);
}

/** Generators write the widest wildcard for an API that takes JSON. */
export function isJson(contentType: string): boolean {
  return /json\s*(?:;|$)|^\*\/\*/i.test(contentType) && !/ndjson/i.test(contentType);
}

function isText(contentType: string): boolean {
  return /^text\/|[/+](?:xml|yaml|graphql|javascript|x-ndjson)\s*(?:;|$)/i.test(contentType);
}

/** Whether a body of this type is a file's bytes. */
export function isBytes(contentType: string): boolean {
  return !/json|^multipart\//i.test(contentType) && ![isForm, isJson, isText].some((isOther) => isOther(contentType));
}
