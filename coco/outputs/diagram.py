"""The causal graph with its hidden causes: as it is drawn, and as other programs read it."""

from dataclasses import dataclass
from typing import Literal

import networkx as nx

from coco.errors import InputError
from coco.graph import Edge, Graph
from coco.outputs.findings import lone_pairs, named_groups, new_names
from coco.outputs.result_data import ResultData

EdgeKind = Literal["given", "assumed", "learned", "undirected"]
DOT_STYLES = {"given": "", "assumed": "", "learned": " [style=dashed]", "undirected": " [dir=none]"}


@dataclass(frozen=True)
class Diagram:
    """The variables in causal order, the edges by where they come from, and what is hidden."""

    variables: list[str]
    edges: dict[Edge, EdgeKind] | None  # None if nothing is known of them
    groups: dict[str, tuple[str, ...]]  # a hidden cause and its children
    pairs: list[Edge]  # confounded, but in no group
    roles: dict[str, str]  # the treatment, the outcome and the instrument

    @classmethod
    def of(cls, result: ResultData) -> "Diagram":
        """Return the diagram of a result."""
        edges, question = _edges(result), result.knowledge.question
        roles = {question.treatment: "treatment", question.outcome: "outcome"} if question else {}
        if question and question.instrument:
            roles[question.instrument] = "instrument"
        pairs = [(finding.a, finding.b) for finding in lone_pairs(result)]
        return cls(_causal_order(result, edges or {}), edges, named_groups(result), pairs, roles)

    @property
    def latents(self) -> dict[str, tuple[str, ...]]:
        """Return the children of each hidden cause. A confounded pair in no group gets a cause of its own."""
        names = new_names("U", len(self.pairs), self.variables)
        return self.groups | dict(zip(names, self.pairs, strict=True))

    def to_networkx(self) -> nx.DiGraph:
        """Return the DAG, with hidden causes marked as DoWhy marks them."""
        if self.edges is None or "undirected" in self.edges.values():
            raise InputError(
                "This result has no DAG: the method was given none and learned none. Pass one as graph=. "
                "to_dot() and to_dagitty() can write what is known."
            )
        graph = nx.DiGraph()
        graph.add_nodes_from(self.variables, observed="yes")
        graph.add_edges_from((*edge, {"origin": kind}) for edge, kind in self.edges.items())
        for name, children in self.latents.items():
            graph.add_node(name, observed="no")
            graph.add_edges_from(((name, child) for child in children), origin="hidden")
        return graph

    def to_dot(self) -> str:
        """Return the text for Graphviz."""
        lines = [_quoted(name) for name in self.variables]
        lines += [f'{_quoted(name)} [observed="no", style=dashed]' for name in self.latents]
        for (source, target), kind in (self.edges or {}).items():
            lines.append(f"{_quoted(source)} -> {_quoted(target)}{DOT_STYLES[kind]}")
        return _block("digraph", [f"{line};" for line in lines + self._hidden_edges()])

    def to_dagitty(self) -> str:
        """Return the text for dagitty."""
        marks = {"treatment": " [exposure]", "outcome": " [outcome]"}
        lines = [_quoted(name) + marks.get(self.roles.get(name, ""), "") for name in self.variables]
        lines += [f"{_quoted(name)} [latent]" for name in self.latents]
        edges = self.edges or {}
        for (source, target), kind in edges.items():
            lines.append(f"{_quoted(source)} {'--' if kind == 'undirected' else '->'} {_quoted(target)}")
        return _block("pdag" if "undirected" in edges.values() else "dag", lines + self._hidden_edges())

    def _hidden_edges(self) -> list[str]:
        """Return a line for each edge out of a hidden cause. DOT and dagitty write these alike."""
        return [f"{_quoted(name)} -> {_quoted(child)}" for name, own in self.latents.items() for child in own]


def _edges(result: ResultData) -> dict[Edge, EdgeKind] | None:
    """Return each edge with its origin. An edge whose direction the method chose counts as learned."""
    given, question = result.knowledge.graph, result.knowledge.question
    stated = set(given.directed) if given else set()
    if question and result.detection.question:
        # The test allows for every one of these edges, so an estimate has to as well.
        treatment, outcome = question.treatment, question.outcome
        assumed = [(name, effect) for name in question.adjust for effect in (treatment, outcome)]
        assumed += [(question.instrument, treatment)] if question.instrument else []
        assumed += [(treatment, outcome)]
        possible = [edge for edge in assumed if edge[1] not in result.knowledge.randomised]
        graph = Graph(result.variables, [*stated, *possible])
        return {edge: "given" if edge in stated else "assumed" for edge in graph.directed}
    if result.graph is None:
        return None
    edges: dict[Edge, EdgeKind] = dict.fromkeys(result.graph.undirected, "undirected")
    return edges | {edge: "given" if edge in stated else "learned" for edge in result.graph.directed}


def _causal_order(result: ResultData, edges: dict[Edge, EdgeKind]) -> list[str]:
    """Return causes before effects. Ties go by tier, and then keep the members of a group together."""
    graph = nx.DiGraph([edge for edge, kind in edges.items() if kind != "undirected"])
    graph.add_nodes_from(result.variables)
    tier_of = {name: number for number, tier in enumerate(result.knowledge.tiers or ()) for name in tier}
    grouped = [name for group in result.detection.groups or () for name in group]
    place = {name: number for number, name in enumerate(dict.fromkeys([*grouped, *result.variables]))}
    return list(nx.lexicographical_topological_sort(graph, lambda name: (tier_of.get(name, -1), place[name])))


def _quoted(name: str) -> str:
    """Return the name as a string of DOT or dagitty."""
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _block(keyword: str, lines: list[str]) -> str:
    """Return the lines in braces, after the keyword."""
    return "\n".join([f"{keyword} {{", *(f"  {line}" for line in lines), "}\n"])
