// The compressed contents of a standalone file. wgk/ui/standalone/document.py writes them.

/** Return the text of the Base64 gzip element with this id. @param {string} id */
export function readCompressedText(id) {
  const binary = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const stream = /** @type {ReadableStream} */ (new Response(bytes).body);
  return new Response(stream.pipeThrough(new DecompressionStream("gzip"))).text();
}
