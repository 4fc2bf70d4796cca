// The ways in: dropping files or folders, picking them, and giving an address.

import { bundle } from "./bundles.js";
import { openForm } from "./dialogs.js";
import { byId } from "./dom.js";
import { fetchUrl, upload } from "./readings.js";
import { state, watch } from "./state.js";
import { t } from "./words.js";

export function startAdding() {
  for (const button of document.querySelectorAll("[data-pick]")) {
    button.addEventListener("click", button.dataset.pick === "url" ? askForUrl : () => byId(`pick-${button.dataset.pick}`).click());
  }
  for (const input of [byId("pick-files"), byId("pick-folder")]) {
    input.addEventListener("change", async () => {
      const given = [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
      input.value = "";
      await add(given);
    });
  }
  watch(["status"], () => {
    for (const button of document.querySelectorAll("[data-pick=url]")) button.hidden = !state.status.fetches_urls;
  });
  acceptDrops();
}

async function add(given) {
  upload(await bundle(given, state.status.report_suffixes));
  byId("readings").scrollIntoView();
}

function askForUrl() {
  const input = { type: "url", placeholder: "https://", "aria-label": t("addUrl") };
  openForm({ title: t("addUrl"), help: t("addUrlHelp"), input, verb: t("add"), act: fetchUrl });
}

function acceptDrops() {
  const cover = byId("drop-cover");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    cover.hidden = false;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) cover.hidden = true;
  });
  addEventListener("drop", async (event) => {
    cover.hidden = true;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesUnder(entry) : { path: file.name, file };
    });
    await add((await Promise.all(found)).flat());
  });
}

async function filesUnder(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((give, fail) => entry.file(give, fail)) }];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const some = await new Promise((give, fail) => reader.readEntries(give, fail));
    if (!some.length) return files;
    for (const each of some) files.push(...(await filesUnder(each)));
  }
}
