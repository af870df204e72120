// Conveniences: ages, copy buttons and the record's filters. Every page reads without them.
"use strict";
{
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const served = location.protocol !== "file:";

  for (const age of all("[data-age]")) {
    const seconds = (Date.parse(age.dataset.age) - Date.now()) / 1000;
    const units = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
    const [unit, length] = units.find(([, length]) => Math.abs(seconds) >= 2 * length) ?? units[3];
    age.textContent = new Intl.RelativeTimeFormat("en").format(Math.trunc(seconds / length), unit);
  }

  // The address goes into a shell command and into HTML, so nothing in it may mean anything there.
  const site = new URL(document.body.dataset.root || ".", location);
  const address = (site.origin + site.pathname).replace(/[^\w:/.%-]/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);
  for (const code of served ? all("[data-address]") : [])
    code.textContent = code.textContent.replaceAll("https://YOUR-SITE/", address);
  for (const advice of all("[data-unplaced]")) advice.hidden = served;

  for (const button of navigator.clipboard ? all("[data-copy]") : []) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      const copying = navigator.clipboard.writeText(button.previousElementSibling.textContent);
      button.textContent = await copying.then(() => "Copied", () => "Blocked");
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
  }

  const form = document.getElementById("filters");
  if (form) {
    const STEP = 200;
    const [body, found, more] = ["tbody", "#found", "#more"].map((name) => document.querySelector(name));
    const ownRows = [...body.rows];
    const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    const words = (row) => plain([...row.cells].map((cell) => cell.textContent).join(" "));
    const downloads = new Map();
    let latest = 0;

    async function load(name) {
      if (!downloads.has(name)) {
        const reply = await fetch(name, { cache: "no-cache" });
        if (!reply.ok) throw new Error(name);
        downloads.set(name, await reply.text());
      }
      return downloads.get(name);
    }

    // Yields the rows of each page that could match, newest first. A file cannot read its neighbours.
    async function* pagesWith(tags) {
      if (!served) return yield ownRows;
      for (const [name, held] of JSON.parse(await load("pages.json")))
        if (tags.every((tag) => held.includes(tag)))
          yield all("tbody tr", new DOMParser().parseFromString(await load(name), "text/html"));
    }

    async function filter(wanted = STEP) {
      const turn = ++latest;
      const chosen = [...new FormData(form)].filter(([, value]) => value.trim());
      const tags = chosen.filter(([name]) => name !== "text").map(([, value]) => value);
      const terms = plain(form.elements.text.value).split(/\s+/).filter(Boolean);
      history.replaceState(null, "", chosen.length ? `?${new URLSearchParams(chosen)}` : location.pathname);
      for (const nav of all(".pages")) nav.hidden = chosen.length > 0 && served;
      more.hidden = true;
      found.textContent = chosen.length ? "Searching…" : "";
      if (!chosen.length) return body.replaceChildren(...ownRows);

      const matches = (row) =>
        tags.every((tag) => row.dataset.tags.split(" ").includes(tag)) && terms.every((term) => words(row).includes(term));
      const rows = [];
      let where = served ? "in the whole record" : "on this page; serve the folder to search them all";
      try {
        for await (const page of pagesWith(tags)) {
          if (turn !== latest) return;
          if (rows.push(...page.filter(matches)) > wanted) break;
        }
      } catch {
        where = "so far, but a page could not be loaded, so there may be more";
      }
      if (turn !== latest) return;
      body.replaceChildren(...rows.slice(0, wanted));
      more.hidden = rows.length <= wanted;
      more.onclick = () => filter(wanted + STEP);
      found.textContent = more.hidden
        ? `${rows.length.toLocaleString("en")} matching ${rows.length === 1 ? "row" : "rows"} ${where}.`
        : `The newest ${wanted.toLocaleString("en")} matching rows. There are more.`;
    }

    for (const [name, value] of new URLSearchParams(location.search)) {
      const field = all("[name]", form).find((field) => field.name === name);
      if (field) field.value = value;
    }
    form.hidden = false;
    form.addEventListener("input", () => filter());
    form.addEventListener("submit", (event) => event.preventDefault());
    if (location.search) filter();
  }
}
