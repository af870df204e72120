// Rechecks the chain, root and signature, as docs/format.md gives them. It leaves out the
// entries' rules and the outside evidence, which only `prekick verify` tests.
"use strict";
{
  const CHUNK = 1024;
  const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
  const bytes = (text) => new TextEncoder().encode(text);
  const hex = (raw) => Array.from(raw, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const base64 = (raw) => btoa(String.fromCharCode(...raw));
  const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const H = async (...parts) =>
    new Uint8Array(await crypto.subtle.digest("SHA-256", new Uint8Array(parts.flatMap((p) => [...p]))));

  class Fault extends Error {}
  const need = (holds, otherwise) => {
    if (!holds) throw new Fault(otherwise);
  };

  async function get(name) {
    const reply = await fetch(name, { cache: "no-cache" });
    need(reply.status !== 404, `${name} is missing`);
    if (!reply.ok) throw new Error(`${name} answers with HTTP ${reply.status}`);
    return new Uint8Array(await reply.arrayBuffer());
  }

  function linesOf(chunk, name) {
    const lines = [];
    for (let start = 0, end; start < chunk.length; start = end + 1) {
      need((end = chunk.indexOf(10, start)) >= 0, `${name} is cut short`);
      lines.push(chunk.subarray(start, end));
    }
    return lines;
  }

  // Pairing neighbours, and carrying an odd one up, builds the same tree as RFC 6962's split.
  async function rootOf(level) {
    if (level.length === 1) return level[0];
    const lefts = level.filter((_, at) => at % 2 === 0);
    const up = (left, at) => (level[2 * at + 1] ? H([1], left, level[2 * at + 1]) : left);
    return rootOf(await Promise.all(lefts.map(up)));
  }

  async function check(vkey, progress) {
    const note = /^(([^\n]+)\n([1-9]\d*)\n([^\n]+)\n)\n((?:— [^\n]+\n)+)$/.exec(utf8.decode(await get("checkpoint")));
    need(note, "the checkpoint is malformed");
    const [, text, origin, digits, root, signatures] = note;

    const [, name, id, encoded] = /^([^+]+)\+([^+]+)\+(.+)$/.exec(vkey);
    const blobs = signatures.split("\n").map((line) => /^— (\S+) ([A-Za-z0-9+/]{91}=)$/.exec(line));
    const ours = blobs.filter((line) => line?.[1] === name && hex(fromBase64(line[2])).startsWith(id));
    need(name === origin && ours.length, "the checkpoint is not signed by this page’s key");
    const key = await crypto.subtle.importKey("raw", fromBase64(encoded).slice(1), "Ed25519", false, ["verify"]);
    for (const [, , blob] of ours) {
      const signed = await crypto.subtle.verify("Ed25519", key, fromBase64(blob).slice(4), bytes(text));
      need(signed && base64(fromBase64(blob)) === blob, "the signature is false");
    }

    const size = Number(digits), roots = [];
    for (let seq = 0, prev = "0".repeat(64); seq < size; ) {
      const count = Math.min(size - seq, CHUNK);
      const file = `entries/${String(seq / CHUNK).padStart(6, "0")}${count < CHUNK ? `-${count}` : ""}.jsonl`;
      const lines = linesOf(await get(file), file);
      need(lines.length === count, `${file} does not hold ${count} entries`);
      const leaves = await Promise.all(lines.map((line) => H([0], line)));
      lines.forEach((line, at) => {
        const entry = utf8.decode(line);
        const [, stated, link] = /^{"kind":"\w+","seq":(\d+),"prev":"(\w+)"/.exec(entry) ?? [];
        need(stated === `${seq}` && link === prev, `the chain breaks at entry ${seq}`);
        need(seq || entry.includes(`,"key":${JSON.stringify(vkey)},`), "entry 0 holds another key");
        [seq, prev] = [seq + 1, hex(leaves[at])];
      });
      roots.push(await rootOf(leaves)); // A chunk is a whole subtree, since 1,024 is a power of two.
      progress(`Checked ${seq.toLocaleString("en")} of ${size.toLocaleString("en")} entries…`);
    }
    need(base64(await rootOf(roots)) === root, "the entries are not those that were signed");
    return [size, text];
  }

  const button = document.getElementById("check-button");
  const result = document.getElementById("check-result");
  const show = (text, state = "") => Object.assign(result, { textContent: text, className: state });
  button.hidden = false;
  button.addEventListener("click", async () => {
    if (location.protocol === "file:" || !crypto.subtle)
      return show("Could not check: a browser allows it only on a site served over HTTPS, or from localhost.", "unsure");
    button.disabled = true;
    show("Checking…");
    try {
      const [size, text] = await check(button.dataset.key, show);
      if (text !== button.dataset.checkpoint)
        show("The entries hold together, but this page was written for another checkpoint. Reload it.", "unsure");
      else show(`Passed: ${size.toLocaleString("en")} entries form one chain, under a root signed by this page’s key.`, "passed");
    } catch (error) {
      if (error instanceof Fault) show(`FAILED: ${error.message}.`, "failed");
      else show(`Could not check (${error.message}). Use the command instead.`, "unsure");
    }
    button.disabled = false;
  });
}
