// Sorts dropped files into documents, each with the images that it links to.

const PAGE = /\.(html?|xhtml|md|markdown)$/i;
const IMAGE = /\.(png|jpe?g|gif|webp|svg|bmp|tiff?|avif)$/i;
const HIDDEN = /\/(\.|~\$)|\/(thumbs\.db|desktop\.ini)$/i;
const SAVED_PAGE = /^(.*)\.(html?|xhtml)$/i;
const LINK = /(?:src|data(?:-[\w-]+)?)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s>]+))|\]\(\s*(?:<([^>]+)>|([^\s)]+))|^\[[^\]]+\]:\s*(\S+)/gim;
const LINK_SET = /srcset\s*=\s*["']([^"']+)/gi;

/**
 * From [{ path, file }] to `bundles` of { name, file, attachments }, each attachment with the path that its page calls it
 * by, and the paths that were `skipped`. Within a folder only the `suffixes` are reports; a file given by itself is tried.
 */
export async function bundle(given, suffixes) {
  const images = new Map(given.filter(({ path }) => IMAGE.test(path)).map(({ path, file }) => [path, file]));
  const pageFolders = given.filter(({ path }) => SAVED_PAGE.test(path)).map(({ path }) => path.replace(SAVED_PAGE, "$1_files/"));
  const [bundles, skipped] = [[], []];
  for (const { path, file } of given) {
    if (HIDDEN.test(path) || pageFolders.some((folder) => path.startsWith(folder))) continue;
    if (path.includes("/") && !suffixes.some((suffix) => path.toLowerCase().endsWith(suffix))) skipped.push(path);
    else bundles.push({ name: path, file, attachments: PAGE.test(path) && images.size ? attached(path, await linksIn(file), images) : [] });
  }
  const used = new Set(bundles.flatMap(({ attachments }) => attachments.map(({ file }) => file)));
  return { bundles: bundles.filter(({ file }) => !used.has(file)), skipped };
}

function attached(pagePath, links, images) {
  const nameOf = (link) => link.split("/").pop();
  // A file picker tells no folders, so a name alone will do where only one link has it.
  const byName = (link) => !pagePath.includes("/") && links.filter((other) => nameOf(other) === nameOf(link)).length === 1 && images.get(nameOf(link));
  return links.map((path) => ({ path, file: images.get(resolved(path, pagePath)) || byName(path) })).filter(({ file }) => file);
}

/** Follows a link from its page. One that starts with a slash counts from the folder that was given. */
function resolved(link, pagePath) {
  const parts = pagePath.split("/").slice(0, -1).slice(0, link.startsWith("/") ? 1 : undefined);
  for (const part of link.split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** A file that cannot be opened has no links. Sending it will say what is wrong. */
async function linksIn(file) {
  const text = await textOf(file).catch(() => "");
  const single = [...text.matchAll(LINK)].map((found) => found.slice(1).find(Boolean));
  const inSets = [...text.matchAll(LINK_SET)].flatMap((found) => found[1].split(",").map((each) => each.trim().split(/\s/)[0]));
  return [...new Set([...single, ...inSets].filter((link) => !/^(\w+:|\/\/)/.test(link)).map(plain))];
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
