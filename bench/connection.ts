import { once } from "node:events";
import { connect, type Socket } from "node:net";

export interface Reply {
  status: number;
  body: string;
}

export interface Call {
  method?: "GET" | "POST" | "PUT";
  path: string;
  headers?: Record<string, string>;
  body?: string | Buffer<ArrayBuffer>;
}

/** One kept-alive HTTP connection. A library's client would cost more than the servers that are being compared. */
export class Connection {
  #received = Buffer.alloc(0);
  #waiting: { resolve(reply: Reply): void; reject(error: Error): void } | undefined;

  private constructor(
    private readonly socket: Socket,
    private readonly host: string,
  ) {
    socket.on("data", (bytes: Buffer) => this.#receive(bytes));
    socket.on("error", (error) => this.#waiting?.reject(error));
    socket.on("end", () => this.#waiting?.reject(new Error("The server closed the connection")));
  }

  static async open(origin: string): Promise<Connection> {
    const { hostname, port, host } = new URL(origin);
    const socket = connect({ host: hostname, port: Number(port), noDelay: true });
    await once(socket, "connect");
    return new Connection(socket, host);
  }

  send({ method = "POST", path, headers = {}, body = "" }: Call): Promise<Reply> {
    const all = { host: this.host, "content-length": Buffer.byteLength(body), ...headers };
    const head = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      const start = `${method} ${path} HTTP/1.1\r\n${head.join("")}\r\n`;
      this.socket.write(typeof body === "string" ? start + body : Buffer.concat([Buffer.from(start), body]));
    });
  }

  close(): void {
    this.socket.destroy();
  }

  #receive(bytes: Buffer): void {
    this.#received = Buffer.concat([this.#received, bytes]);
    const headEnd = this.#received.indexOf("\r\n\r\n");
    if (headEnd < 0) return;
    const head = this.#received.toString("latin1", 0, headEnd);
    const rest = this.#received.subarray(headEnd + 4);
    const length = /^content-length: (\d+)/im.exec(head)?.[1];
    const body = length === undefined ? unchunk(rest) : rest.length >= Number(length) && rest;
    if (!body) return;
    this.#received = Buffer.alloc(0);
    this.#waiting?.resolve({ status: Number(head.slice(9, 12)), body: body.toString() });
  }
}

/** Undefined until the last chunk has come. */
function unchunk(bytes: Buffer): Buffer | undefined {
  const chunks: Buffer[] = [];
  for (let at = 0; ;) {
    const start = bytes.indexOf("\r\n", at) + 2;
    const size = Number.parseInt(bytes.toString("latin1", at, start), 16);
    if (start < 2 || bytes.length < start + size + 2) return undefined;
    if (size === 0) return Buffer.concat(chunks);
    chunks.push(bytes.subarray(start, start + size));
    at = start + size + 2;
  }
}
