import { generate } from "selfsigned";
import { tempFile } from "./files.ts";

export interface Certificate {
  cert: string;
  key: string;
  certFile: string;
  keyFile: string;
}

interface CertificateOptions {
  /** Left out, it is good for localhost and 127.0.0.1. */
  name?: string;
  /** Left out, it is self-signed, and can sign others. */
  signedBy?: Certificate;
  expired?: boolean;
}

const DAY_MS = 86_400_000;

export async function makeCertificate({ name, signedBy, expired }: CertificateOptions = {}): Promise<Certificate> {
  const loopback = name === undefined ? [{ type: 7 as const, ip: "127.0.0.1" }] : [];
  const { cert, private: key } = await generate([{ name: "commonName", value: name ?? "localhost" }], {
    keyType: "ec",
    algorithm: "sha256",
    notBeforeDate: new Date(Date.now() - 2 * DAY_MS),
    notAfterDate: new Date(Date.now() + (expired ? -DAY_MS : DAY_MS)),
    ca: signedBy && { cert: signedBy.cert, key: signedBy.key },
    extensions: [
      { name: "basicConstraints", cA: !signedBy },
      { name: "subjectAltName", altNames: [{ type: 2, value: name ?? "localhost" }, ...loopback] },
    ],
  });
  return { cert, key, certFile: tempFile("cert.pem", cert), keyFile: tempFile("key.pem", key) };
}
