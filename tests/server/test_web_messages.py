"""The app has its own wording, and a Chinese one, for every message in the source that can reach it."""

import re

import pytest
from server.source_messages import clauses

FRAGMENTS = {
    "could not be read", "gave no data", "hidden or struck-out", "the correction of ", "another report has",
    "Approximate: {} measured on the chart, to within ±{}.", "it was", "{} values were", ", nor are {} more cells",
    "has no column headers that could be read", "has no row labels that could be read", "{} (shown as {})",
    "has a column whose rows do not add up to their printed total",
    "install the Noto fonts (Debian, Ubuntu: fonts-noto-core and fonts-noto-cjk)",
}  # fmt: skip
"""Parts of messages that the app words whole."""
NEVER_SHOWN = {
    "by the allocator", "because no expert was confident", "decimals or thousands", "was not read in full",
    "formulas on {} have no stored value", "fiscal year ends in {}", "an index holds no {}.{}",
    "you made this very call before", "its result stands above", "there is no room for this result",
    "Reply with one JSON object and nothing else. Its schema:\n{}", "nothing is piped in", "standard input is empty",
    "pipe a file in, or name one in place of “-”",
}  # fmt: skip
"""Strings that look like messages, in modules that also hold real ones."""
COMMAND_OR_ID = re.compile(r"`|(?<!\w)--[a-z]|tercet (add|serve|list)|[A-Z]{2,}_[A-Z]|\b(table|img)\d|\{(id|key)")
SAY = """async ([language, texts]) => {
    (await import("/web/js/state.js")).state.language = language;
    const { say } = await import("/web/js/messages/say.js");
    return texts.map(text => say(text));
}"""
MESSAGES = [
    (
        "img4 (a figure on page 3) gave no data: it is a photograph",
        "a figure on page 3 gave no data: it is a photograph",
        "第 3 页的一幅图未读出数据：这是一张照片",
    ),
    (
        "it has more than 3,000 pages; split it, or raise TERCET_MAX_PAGES",
        "it has more than 3,000 pages; split it",
        "页数超过 3,000；请把它拆小",
    ),
    (
        "nothing mentions “cinemas”; the nearest is “it timed out; try again” (May 2024)",
        "nothing mentions “cinemas”; the nearest is “it timed out; try again” (May 2024)",
        "没有提到“cinemas”；最接近的是“it timed out; try again”（2024年5月）",
    ),
    (
        "The document disagrees with itself: the text (p3.s0n1) gives 52.",
        "The document disagrees with itself: the text gives 52.",
        "文档前后不一致：正文给出的是 52。",
    ),
    (
        "Revised: an earlier report gave 430 (a.md, table1.r2c1), 431 (b.md, img2.s0c1).",
        "Revised: an earlier report gave 430 (a.md), 431 (b.md).",
        "已修订：较早的报告给出的是 430 (a.md), 431 (b.md)。",
    ),
    (
        "ollama:qwen3:8b: the rate limit was reached in 3 tries (slow; down); lower --concurrency, or try later",
        "ollama:qwen3:8b: the rate limit was reached in 3 tries (slow; down); try later",
        "ollama:qwen3:8b：已达到请求频率上限，已尝试 3 次（slow; down）；请稍后重试",
    ),
    ("Note: provisional (p3); try again",) * 3,
]


@pytest.fixture(scope="module")
def app(browser, shared):
    with browser.new_page() as page:
        page.goto(shared[1].home)
        yield page


@pytest.fixture(scope="module")
def catalogue(app):
    return app.evaluate("import('/web/js/messages/say.js').then(module => module.CATALOGUE)")


def test_the_catalogue_holds_every_message_of_the_source(app, catalogue):
    """To mend a failure, add the clause to a file in web/js/messages. If it cannot reach the app, list it as such."""
    keys = [each for key in catalogue for each in key.split("; ")]
    shown = {clause: path for path, clause in clauses() if clause not in FRAGMENTS | NEVER_SHOWN}
    said = dict(zip(shown, app.evaluate(SAY, ["zh", list(shown)]), strict=True))

    def is_held(clause):
        pattern = re.compile(".*".join(map(re.escape, clause.split("{}"))))
        is_translated = said[clause] != clause and not re.search("[a-z] [a-z]", said[clause])
        return is_translated or any(map(pattern.fullmatch, keys))

    lacking = [f"{path}: {clause}" for clause, path in shown.items() if not is_held(clause)]
    assert not lacking, "\n".join(lacking)


def test_no_wording_names_a_command_or_an_id_and_each_has_its_chinese(app, catalogue):
    for key, wording in catalogue.items():
        if wording is not None:
            chinese, english = (wording, key) if isinstance(wording, str) else wording
            assert not COMMAND_OR_ID.search(f"{chinese} {english}"), key
            assert set(re.findall(r"\{\w+\}", chinese)) == set(re.findall(r"\{\w+\}", english)), key
            assert all(value in key for value in re.findall(r"\{\w+\}", english)), key
            assert re.search("[\u4e00-\u9fff]", chinese) or not re.search("[a-z]", re.sub(r"\{\w+\}", "", english)), key
    for code in ("en", "zh"):
        words = app.evaluate(
            f"import('/web/js/words-{code}.js').then(m => Object.values(Object.values(m)[0]).map(String))"
        )
        assert [each for each in words if COMMAND_OR_ID.search(re.sub(r"`|\$\{.*?\}", "", each))] == []


def test_messages_are_reworded_and_what_they_quote_is_not(app):
    written, english, chinese = map(list, zip(*MESSAGES, strict=True))
    assert app.evaluate(SAY, ["en", written]) == english
    assert app.evaluate(SAY, ["zh", written]) == chinese
