/** As much of an object's key-value storage as the product uses. */
export class MemoryKv {
  readonly #values = new Map<string, string>();

  constructor(private readonly beforeWrite = () => {}) {}

  get(key: string) {
    const json = this.#values.get(key);
    return json === undefined ? undefined : JSON.parse(json);
  }

  put(key: string, value: unknown) {
    this.beforeWrite();
    this.#values.set(key, JSON.stringify(value));
  }

  delete(key: string) {
    return this.#values.delete(key);
  }

  list({ prefix = "", reverse = false, limit = Infinity }) {
    const keys = [...this.#values.keys()].filter((key) => key.startsWith(prefix)).toSorted();
    return (reverse ? keys.toReversed() : keys).slice(0, limit).map((key) => [key, this.get(key)]);
  }
}
