"""Parsing graphs as other tools write them: dagitty, DOT, GML, GraphML and Tetrad text."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from itertools import product
from typing import Any
from xml.etree.ElementTree import ParseError

from coco.errors import InputError

MarkedEdge = tuple[Any, str, Any]  # two nodes around a mark such as "->", "<-", "--" or "o->"

_COMMENTS = r"(?:\s|//[^\n]*\n|#[^\n]*\n|/\*.*?\*/)*+"
_DAGITTY_TOKEN = re.compile(r'"[^"]*"|\[(?:"[^"]*"|[^]"])*\]|[<@]?--?[>@]?|[{}]|[^\s;,{}\["<@-]+')
_DOT_ARROWS = {"none": "-", "odot": "o"}  # any other shape is an arrowhead
_DOT_ENDS = {"forward": (False, True), "back": (True, False), "both": (True, True), "none": (False, False)}


@dataclass
class ParsedGraph:
    """A graph as it was written, before its names and marks are checked."""

    edges: list[MarkedEdge] = field(default_factory=list)
    nodes: dict[Any, dict[str, Any]] = field(default_factory=dict)  # attributes, such as a label
    bidirected_is_latent: bool = False  # in other formats, <-> may as well mean "undirected"


def parse_graph(text: str) -> ParsedGraph | None:
    """Return the graph that the text describes, or None if it is in none of the formats."""
    for start, name, parse in (
        (r"(dag|pdag|mag|pag)\s*\{", "dagitty", _dagitty),
        (r'(strict\s+)?(di)?graph(\s+("[^"]*"|\w+))?\s*\{', "DOT", _dot),
        (r"((creator|version)\s[^\n]*\s+)*graph\s*\[", "GML", _gml),
        (r"<(\?xml|graphml)", "GraphML", _graphml),
        (r"graph nodes:", "Tetrad", _tetrad),
    ):
        if re.match(_COMMENTS + start, text, re.IGNORECASE | re.DOTALL):
            import networkx as nx

            try:
                return parse(text)
            except (nx.NetworkXError, ParseError, SyntaxError, RecursionError) as error:
                raise InputError(f"The graph is not valid {name}: {error}") from None
    return None


def from_networkx(graph: Any) -> ParsedGraph:
    """Return the edges of a networkx graph, without those of weight 0."""
    mark = "->" if graph.is_directed() else "--"
    edges = [(a, mark, b) for a, b, weight in graph.edges(data="weight") if weight != 0]
    latents = {node: {"latent": True} for node in getattr(graph, "latents", ())}  # as pgmpy declares them
    return ParsedGraph(edges, dict(graph.nodes(data=True)) | latents)


def node_label(node: Any, attributes: Mapping[str, Any]) -> Any:
    """Return the text that a node is labelled with, or else the node itself."""
    return attributes.get("label", attributes.get("name", node))


def _gml(text: str) -> ParsedGraph:
    """Read GML, and name its nodes by their labels, since their numbers could be taken for columns."""
    import networkx as nx

    graph = nx.parse_gml(text, label=None)
    return from_networkx(nx.relabel_nodes(graph, lambda node: node_label(node, graph.nodes[node])))


def _graphml(text: str) -> ParsedGraph:
    import networkx as nx

    return from_networkx(nx.parse_graphml(text))


def _tetrad(text: str) -> ParsedGraph:
    """Read numbered lines such as "1. a --> b". The list of nodes has the latent ones in parentheses."""
    nodes, _, edges = re.split(r"(?i)(graph edges:|\Z)", text, maxsplit=1)
    lines = re.findall(r"(?m)^\s*\d+\.\s+(.*)", re.split(r"(?m)^.*:\s*$", edges)[0])
    parsed = ParsedGraph(nodes={name: {"latent": True} for name in re.findall(r"\(([^;,()]+)\)", nodes)})
    for line in lines:
        edge = re.match(r"(.+?)\s+([<o-]-[>o-])\s+(\S+)", line)
        if not edge:
            raise SyntaxError(f"{line.strip()!r} is no edge.")
        parsed.edges.append((edge[1], edge[2], edge[3]))
    return parsed


def _dagitty(text: str) -> ParsedGraph:
    """Read dagitty's text, such as "dag { a -> b }"."""
    kind, _, body = re.sub(f"(?s)^{_COMMENTS}", "", text).partition("{")
    if kind.strip().lower() in ("mag", "pag"):
        raise InputError(f"The graph is a {kind.strip().upper()}. Give a DAG or an equivalence class.")
    parsed = ParsedGraph(bidirected_is_latent=True)
    body = re.sub(r'("[^"]*"|\[(?:"[^"]*"|[^]"])*\])|\w+\s*=\s*("[^"]*"|\S+)', r"\1", body)  # drops bb="…"
    _dagitty_block(iter(_DAGITTY_TOKEN.findall(body)), parsed)
    return parsed


def _dagitty_block(tokens: Iterator[str], parsed: ParsedGraph) -> list[str]:
    """Read up to the closing brace, and return the nodes. An edge to a block is one to each of its nodes."""
    nodes: list[str] = []
    last: list[str] = []
    mark = None
    for token in tokens:
        if token == "}":
            return nodes
        if token[0] == "[":
            if re.search(r"\b(latent|unobserved)\b", re.sub(r'"[^"]*"', "", token)):
                parsed.nodes |= {name: {"latent": True} for name in last}
        elif token[0] in "<@-":
            mark = token
        else:
            current = _dagitty_block(tokens, parsed) if token == "{" else [token.strip('"')]
            if mark:
                parsed.edges += [(a, mark, b) for a, b in product(last, current)]
            nodes += current
            last, mark = current, None
    raise SyntaxError("a brace is not closed.")


def _dot(text: str) -> ParsedGraph:
    """Read DOT with pydot. Its conversion to networkx is not used, since that ignores default styles."""
    import pydot

    text = re.sub(r"(?<=[\s[,])name\s*=", "label=", text)  # igraph writes name=, on which pydot fails
    with redirect_stdout(io.StringIO()) as complaint:  # pydot prints its errors
        graphs = pydot.graph_from_dot_data(text)
    if not graphs:
        raise SyntaxError(complaint.getvalue().strip().rpartition("\n")[2])
    parsed = ParsedGraph()
    defaults = {"dir": "forward" if graphs[0].get_type() == "digraph" else "none"}
    _dot_block(graphs[0].obj_dict, defaults, parsed)
    return parsed


def _dot_block(block: Mapping[str, Any], defaults: dict[str, str], parsed: ParsedGraph) -> list[str]:
    """Read a graph or subgraph, and return its nodes. `edge [dir=none]` holds for the edges after it."""
    items = [
        item for kind in ("nodes", "edges", "subgraphs") for group in block[kind].values() for item in group
    ]
    nodes = []
    for item in sorted(items, key=lambda item: item["sequence"]):
        attributes = {name: str(value).strip('"') for name, value in item["attributes"].items()}
        if "edges" in item:
            nodes += _dot_block(item, defaults, parsed)
        elif "points" in item:
            ends = [
                _dot_block(end, defaults, parsed) if isinstance(end, Mapping) else [_dot_name(end)]
                for end in item["points"]
            ]
            nodes += ends[0] + ends[1]
            if (defaults | attributes).get("style") != "invis":
                parsed.edges += [(a, _dot_mark(defaults | attributes), b) for a, b in product(*ends)]
        elif item["name"] == "edge":
            defaults = defaults | attributes
        elif item["name"] not in ("node", "graph"):
            nodes.append(_dot_name(item["name"]))
            parsed.nodes.setdefault(nodes[-1], {}).update(attributes)
    return nodes


def _dot_name(node: object) -> str:
    """Return a node's name without its quotes or its port."""
    quoted = re.match(r'"((?:\\.|[^"])*)"', str(node))
    return quoted[1].replace('\\"', '"') if quoted else str(node).partition(":")[0]


def _dot_mark(attributes: Mapping[str, str]) -> str:
    """Return a mark such as "->" for the way in which an edge is drawn."""
    has_tail, has_head = _DOT_ENDS.get(attributes["dir"], (False, True))
    tail = _DOT_ARROWS.get(attributes.get("arrowtail", ""), "<") if has_tail else "-"
    head = _DOT_ARROWS.get(attributes.get("arrowhead", ""), ">") if has_head else "-"
    return f"{tail}-{head}"
