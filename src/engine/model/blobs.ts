/** Large texts, kept beside the events under their SHA-256. A blob is a value as JSON. */
export interface Blobs {
  blob<T>(hash: string): T;
  putBlob(value: unknown): string;
  text(hash: string): string;
  putText(text: string): string;
}
