// Words the server's reasons, caveats, warnings and errors for the app: in its language, with no terminal command and no id.
//
// The server writes in English, and a library stores what it wrote. A message is clauses joined by "; ", and each clause
// is looked up in the catalogue. An entry is one of:
//
//   "the clause, with a {value}": "its Chinese",
//   "the clause": ["its Chinese", "its English in the app"],
//   "a clause that is of no use in the app": null,
//
// A value's name says what it may hold and how it is shown; see KINDS. A digit after the name tells two of a kind apart.

import { state } from "../state.js";
import { titleOf } from "../values.js";
import { ANSWERS } from "./answers.js";
import { LIBRARY } from "./library.js";
import { MODELS } from "./models.js";
import { READING } from "./reading.js";

export const CATALOGUE = { ...ANSWERS, ...LIBRARY, ...MODELS, ...READING };

const MAX_JOINED = 12; // A quoted text may itself hold "; ".
const VALUE = /\{([a-z]+)(\d?)\}/g;
const BLOCK = String.raw`(?:d\d+\W)?(?:table|img|page|p|h)\d+(?:-\d+)?`;
const ID = String.raw`${BLOCK}\.[a-z][\w.~]*`;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const MONTH = new RegExp(String.raw`\b(${MONTHS.join("|")})[a-z]*(?: (\d{4}))?`, "g");

/** Any other name holds any text, which is shown as it is. A `show` that gives undefined rules the entry out. */
const KINDS = {
  n: { holds: String.raw`[-+\d,.e]+?` },
  word: { holds: String.raw`\S+?` },
  id: { holds: ID },
  blocks: { holds: `${BLOCK}(?:, ${BLOCK})*` },
  block: { holds: BLOCK, show: nameOf },
  message: { show: clause },
  phrase: { show: (text, blocks) => clause(text, blocks) ?? text },
  cited: { show: withoutIds },
  period: { show: (text) => (isChinese() ? inChinese(text) : text) },
};

const isChinese = () => state.language === "zh";
const literal = (text) => text.replace(/[.*+?^$()|[\]\\]/g, "\\$&");

// The entry with the most words of its own is the likeliest.
const ENTRIES = Object.entries(CATALOGUE)
  .sort(([one], [other]) => other.replace(VALUE, "").length - one.replace(VALUE, "").length)
  .map(([key, wording]) => {
    const source = literal(key).replace(VALUE, (_, kind, digit) => `(?<${kind}${digit}>${KINDS[kind]?.holds ?? ".*?"})`);
    const [chinese, english = key] = wording === null ? ["", ""] : [wording].flat();
    return { pattern: new RegExp(`^${source}$`, "s"), chinese, english };
  });

/** A text that does not open with a known clause, such as a document's own footnote, stays as it is. */
export function say(text, blocks = []) {
  const [parts, said] = [text.split("; "), []];
  while (parts.length) {
    let [count, known] = [0, undefined];
    while (known === undefined && count < Math.min(parts.length, MAX_JOINED)) known = clause(parts.slice(0, ++count).join("; "), blocks);
    if (known === undefined && !said.length) return text;
    said.push(known ?? parts[0]);
    parts.splice(0, known === undefined ? 1 : count);
  }
  return said.filter(Boolean).join(isChinese() ? "；" : "; ") || text;
}

/** As `say`, with a capital unless it opens with a file's name. */
export const sentence = (text, blocks) => say(text, blocks).replace(/^[a-z](?=[a-z]*,? )/, (first) => first.toUpperCase());

function clause(text, blocks) {
  for (const { pattern, chinese, english } of ENTRIES) {
    const found = pattern.exec(text);
    if (!found) continue;
    const values = new Map(Object.entries(found.groups ?? {}).map(([name, value]) => [name, shown(name, value, blocks)]));
    if ([...values.values()].includes(undefined)) continue;
    return (isChinese() ? chinese : english).replace(VALUE, (_, kind, digit) => values.get(kind + digit));
  }
  return undefined;
}

function shown(name, value, blocks) {
  const show = KINDS[name.replace(/\d$/, "")]?.show;
  return show ? show(value, blocks) : value;
}

function nameOf(id, blocks) {
  const block = blocks.find((each) => each.id === id);
  if (block?.caption || block?.number) return `“${titleOf(block)}”`;
  const page = /page(\d+)/.exec(id);
  return clause(page ? `page ${page[1]}` : /table/.test(id) ? "a table" : /img/.test(id) ? "a picture" : "the text");
}

function withoutIds(text) {
  const bare = text.replace(new RegExp(String.raw` \(${ID}\)|, ${ID}`, "g"), "");
  return clause(bare, []) ?? bare;
}

function inChinese(period) {
  const month = (_, name, year) => `${year ? `${year}年` : ""}${MONTHS.indexOf(name) + 1}月`;
  return period.replace(MONTH, month).replaceAll(" to ", "至");
}
