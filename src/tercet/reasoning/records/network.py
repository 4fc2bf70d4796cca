"""The network that scores queries. It reads the question, then the columns and the filters, then each query."""

from typing import NamedTuple

from tercet.reasoning.networks import Array, Network
from tercet.reasoning.records.filters import Test
from tercet.reasoning.records.queries import Output
from tercet.reasoning.records.selections import MAX_FILTERS, Step

STATE, HIDDEN, HEADS = 64, 64, 6


class Parts(NamedTuple):
    """The arrays of one or more questions. Each question's columns and filters start with a blank one."""

    vectors: Array
    """Questions by words by the embedder's width, twice: in context, and alone."""
    word_traits: Array
    mask: Array
    table_traits: Array
    column_owners: Array
    """The question of each column."""
    column_vectors: Array
    column_traits: Array
    likeness: Array
    """Columns by words by `LIKENESSES`."""
    filter_links: Array
    """For each filter: its question, its first and last word, its column and its other column."""
    filter_traits: Array
    """These start with its `Test`."""
    filter_words: Array
    """Filters by words: whether it takes the word, and how near before and after the word stands."""


class Queries(NamedTuple):
    links: Array
    """For each query: its question, step, output, key, column, other column and filters."""
    traits: Array


class Read(NamedTuple):
    """What the network makes of the parts, before it sees any query."""

    gist: Array
    needs: Array
    """Questions by words by `HEADS`: the ways in which a word needs to be accounted for."""
    columns: Array
    column_words: Array
    filters: Array
    filter_words: Array
    none: Array
    """For each question, the score of "none of these"."""


def read(net: Network, parts: Parts) -> Read:
    meanings = net.dense("vector", net.dropout(parts.vectors, 0.3), 48)
    states = net.layer("word", net.join(meanings, parts.word_traits), STATE)
    states = net.with_neighbours("near", net.dropout(states, 0.1), parts.mask)
    states = net.with_neighbours("far", states, parts.mask)
    pooled = net.join(net.xp.amax(states, 1), states.sum(1) / 8, states[:, 0], parts.table_traits)
    gist = net.layer("gist", net.dropout(pooled, 0.15), 96)
    columns, column_words = _read_columns(net, parts, states, gist)
    filters, filter_words = _read_filters(net, parts, states, gist, columns, column_words)
    needs = net.sigmoid(net.dense("need", states, HEADS)) * parts.mask[..., None]
    none = net.dense("none", net.layer("doubt", gist, 32), 1)[:, 0]
    return Read(gist, needs, columns, column_words, filters, filter_words, none)


def _read_columns(net: Network, parts: Parts, states: Array, gist: Array) -> tuple[Array, Array]:
    owners = parts.column_owners
    headings = net.dense("heading", net.dropout(parts.column_vectors, 0.3), 32)
    affinity = (net.take(net.dense("seeks", states, 16), owners) * headings[:, None, :16]).sum(-1)[..., None] / 4
    pairs = net.join(parts.likeness, affinity, net.take(net.dense("linking", states, 6), owners))
    links = net.dense("link", net.layer("pair", pairs, 16), 1, 0.3) + affinity + 6 * parts.likeness[..., :1] - 3.5
    links = net.sigmoid(links)[..., 0] * net.take(parts.mask, owners) * parts.column_traits[:, :1]
    context = (links[:, None] @ net.take(states, owners))[:, 0] / (links.sum(1)[:, None] + 0.3)
    asked = net.take(net.dense("asks", gist, 32), owners)
    known = net.join(context, headings, asked, headings * asked, net.xp.amax(links, 1)[:, None], parts.column_traits)
    return net.layer("column", net.dropout(known, 0.1), 96), links


def _read_filters(
    net: Network, parts: Parts, states: Array, gist: Array, columns: Array, column_words: Array
) -> tuple[Array, Array]:
    owners, first, last, column, other = (parts.filter_links[:, at] for at in range(5))
    flat, length, tests = states.reshape(-1, STATE), states.shape[1], parts.filter_traits[:, : len(Test)]
    own_words, other_words = net.take(column_words, column), net.take(column_words, other)
    nearness = net.join(*((words[..., None] * parts.filter_words).sum(1) for words in (own_words, other_words)))
    width = HIDDEN + len(Test)
    summed = (
        net.take(net.dense("filter.first", flat, width), owners * length + first)
        + net.take(net.dense("filter.last", flat, width), owners * length + last)
        + net.take(net.dense("filter.column", columns, width), column)
        + net.take(net.dense("filter.other", columns, width, 0.5), other)
        + net.take(net.dense("filter.gist", gist, width), owners)
    ) / 2
    fit = (summed[:, HIDDEN:] * tests).sum(1)[:, None]
    own = net.dense("filter.traits", net.join(parts.filter_traits, nearness, fit), HIDDEN, 2)
    hidden = net.dropout((summed[:, :HIDDEN] + own).clip(0), 0.1)
    is_real = tests.sum(1)[:, None]
    words = 1 - (1 - parts.filter_words[..., 0]) * (1 - own_words) * (1 - other_words)
    return net.join(hidden, fit) * is_real, words


def likely_parts(net: Network, known: Read) -> tuple[Array, Array, Array]:
    """Returns log odds that the right query has each step, each output and each filter. The rest are not tried."""
    steps, outputs = (
        net.dense("likely.step", known.gist, len(Step)),
        net.dense("likely.output", known.gist, len(Output)),
    )
    return steps, outputs, net.dense("likely.filter", net.layer("likely.hidden", known.filters, 32), 1)[:, 0] - 3


def absence(net: Network, known: Read) -> Array:
    """Returns each question's log odds that it asks for a row, a period or a column that the table does not have."""
    return net.dense("absent", net.layer("absent.hidden", known.gist, 32), 1)[:, 0] - 3


def score_queries(net: Network, known: Read, queries: Queries) -> Array:
    """Returns each query's log odds against "none of these"."""
    owners, step, output, key, column, other = (queries.links[:, at] for at in range(6))
    filters = [queries.links[:, 6 + at] for at in range(MAX_FILTERS)]
    steps, outputs = len(Step), len(Output)
    unfiltered = 1.0
    for own in filters:
        unfiltered = unfiltered * net.take(1 - known.filter_words, own)
    by_key, by_column, by_other = (net.take(known.column_words, own) for own in (key, column, other))
    left = unfiltered * (1 - by_key) * (1 - by_column) * (1 - by_other)
    unexplained = (left[:, None] @ net.take(known.needs, owners))[:, 0]
    # A heading that a filter has used is seldom the one asked for.
    shared = [by_column * unfiltered, by_key * unfiltered, by_column * by_key]
    coverage = net.join(unexplained, *(own.sum(1)[:, None] for own in shared))

    def looked_up(name: str, states: Array, rows: Array, width: int, choice: Array) -> Array:
        return net.take(net.dense(name, states, width, 0.3).reshape(-1), rows * width + choice)

    of_filters = net.dense("query.filter", known.filters, HIDDEN + 1, 0.5)
    filtered = sum(net.take(of_filters, own) for own in filters[1:]) + net.take(of_filters, filters[0])
    direct = (
        looked_up("step", known.gist, owners, steps, step)
        + looked_up("output", known.gist, owners, outputs, output)
        + looked_up("step.key", known.columns, key, steps, step)
        + looked_up("output.column", known.columns, column, outputs, output)
        + filtered[:, HIDDEN]
    )
    hidden = (
        net.dense("query.traits", net.join(queries.traits, coverage), HIDDEN, 2)
        + net.take(net.dense("query.gist", known.gist, HIDDEN, 0.5), owners)
        + net.take(net.dense("query.key", known.columns, HIDDEN, 0.5), key)
        + net.take(net.dense("query.column", known.columns, HIDDEN, 0.5), column)
        + filtered[:, :HIDDEN]
    )
    judged = net.dense("query.score", net.layer("query.hidden", hidden.clip(0), 32), 1, 0.5)[:, 0]
    return 2 * judged + direct - unexplained[:, :2].sum(1) - net.take(known.none, owners)
