"""Finds, in tercet's source, the messages that can reach the web app."""

import ast
import re
from pathlib import Path

import tercet

SOURCE = Path(tercet.__file__).parent
NOT_IN_THE_APP = (
    # The command line, Python and MCP, and what only they use
    "__init__.py", "agents/answer/display.py", "api.py", "bench/", "cli/", "document/display.py", "extras.py",
    "library/compare/files.py", "library/compare/plot.py", "library/folders.py", "library/storage/integrity.py",
    "runtime/batch.py", "runtime/engines.py", "runtime/questions_file.py", "server/mcp_tools.py", "workers/",
    "factcheck/model.py",
    # The server's start, and warnings on its console
    "models/embedder/", "models/llm/ollama.py", "models/llm/settings.py", "models/reader/", "server/app.py",
    "server/listening.py", "server/options.py",
    # What is said to a model
    "agents/llm/grounded/briefing.py", "agents/llm/grounded/replies.py", "agents/llm/prompting.py", "agents/tools/",
    "factcheck/judges.py", "library/corpus.py", "models/llm/clients.py", "models/llm/tool_calls.py",
    # The wording of calculations, and lists of words
    "language/", "programs/", "reasoning/records/",
)  # fmt: skip
"""Modules and folders, by how their paths start."""
NOT_MESSAGES = re.compile(
    r"(log|re|progress|router)\.\w+|.*\.(execute|_run|split|startswith|endswith)|Field|File|Path|Query|_warn_once"
)
"""Calls whose strings are never shown: logs, patterns, SQL, and descriptions of the API."""
_SENTENCE = re.compile(r"\b[A-Za-z][a-z']*(?:[,;:]? (?:\S*\{\}\S* )*[a-z][a-z']*\b){2}")
_CODE = re.compile(r"\\|\(\?|\w\|\w|^\s*(SELECT|DELETE|EXISTS)\b|<\w+[ :>]|: ?none\b|:not\(")


def clauses():
    """Yields the module and the text of each clause of each message, with `{}` for each value in it."""
    for path in sorted(SOURCE.rglob("*.py")):
        name = path.relative_to(SOURCE).as_posix()
        if not name.startswith(NOT_IN_THE_APP):
            for text in _messages(ast.parse(path.read_text("utf-8")), False):
                yield from ((name, each) for each in text.split("; ") if re.search("[A-Za-z]{2}", each))


def _messages(node, is_error):
    """A message has three words in a row, or two if it holds a value or is raised."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call):
        called = ast.unparse(node.func)
        if NOT_MESSAGES.fullmatch(called):
            return
        is_error = bool(re.search(r"(Read|Usage|Tercet)Error$|^Limit$", called))
    if isinstance(node, ast.JoinedStr | ast.Constant):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
        text = re.sub(r"\{\w*\}", "{}", text)
        is_worded = _SENTENCE.search(text) or ((is_error or "{}" in text) and re.search("[a-z] [a-z]", text))
        if is_worded and not _CODE.search(text):
            yield text
        return
    for child in ast.iter_child_nodes(node):
        yield from _messages(child, is_error)
