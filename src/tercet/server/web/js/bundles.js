// Sorts dropped files into documents, each with the images that it links to.

const PAGE = /\.(html?|xhtml|md|markdown)$/i;
const IMAGE = /\.(png|jpe?g|gif|webp|svg|bmp|tiff?|avif)$/i;
const NO_DOCUMENT = /(^|\/)(\.|~\$)|\.(css|js|download|woff2?|ttf|ico|db|ini)$/i;
const LINK = /(?:src|data-original)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s>]+))|\]\(\s*(?:<([^>]+)>|([^\s)]+))|^\[[^\]]+\]:\s*(\S+)/gim;

/** From [{ path, file }] to [{ file, attachments }], where each attachment's path counts from its page's folder. */
export async function bundle(given) {
  const images = given.filter(({ path }) => IMAGE.test(path));
  const bundles = [];
  for (const { path, file } of given) {
    if (path.includes("/") && NO_DOCUMENT.test(path)) continue;
    const attachments = PAGE.test(path) && images.length ? attached(path, await linksIn(file), images) : [];
    bundles.push({ file, attachments });
  }
  const used = new Set(bundles.flatMap(({ attachments }) => attachments.map(({ file }) => file)));
  return bundles.filter(({ file }) => !used.has(file));
}

function attached(pagePath, links, images) {
  const folder = pagePath.slice(0, pagePath.lastIndexOf("/") + 1);
  const byPath = new Map(images.map(({ path, file }) => [path, file]));
  const nameOf = (link) => link.split("/").pop();
  // A file picker tells no folders, so a name alone will do where only one link has it.
  const byName = (link) => !folder && links.filter((other) => nameOf(other) === nameOf(link)).length === 1 && byPath.get(nameOf(link));
  return links.map((path) => ({ path, file: byPath.get(folder + path) || byName(path) })).filter(({ file }) => file);
}

async function linksIn(file) {
  const links = [...(await textOf(file)).matchAll(LINK)].map((found) => found.slice(1).find(Boolean));
  return [...new Set(links.filter((link) => !/^(\w+:|\/\/)/.test(link)).map(plain))];
}

async function textOf(file) {
  const bytes = await file.arrayBuffer();
  const text = new TextDecoder().decode(bytes);
  try {
    const declared = text.includes("\ufffd") && (/charset=["']?([\w-]+)/i.exec(text)?.[1] ?? "gb18030");
    return declared ? new TextDecoder(declared).decode(bytes) : text;
  } catch {
    return text;
  }
}

function plain(link) {
  const path = link.replaceAll("&amp;", "&").replaceAll("\\", "/").replace(/[?#].*/, "").replace(/^(\.\/)+/, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
