"""Properties that hold for every name that `wgk` and `wgk.plots` export."""

import dataclasses
import doctest
import inspect
import pickle
import pkgutil
import re
import subprocess
import sys
import typing
from annotationlib import Format
from collections.abc import Callable, Mapping, MutableMapping

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import wgk
from wgk import plots
from wgk.core import errors

PUBLIC_OBJECTS = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (wgk, plots)
    for name in package.__all__
}
POINTS = np.array([[0.0, 0], [0, 1], [9, 0], [9, 1]])


def get_signature(value):
    """Leave unresolved the annotations that name a module with a deferred import."""
    return inspect.signature(value, annotation_format=Format.FORWARDREF)


def select_names(predicate):
    return [name for name, value in PUBLIC_OBJECTS.items() if predicate(value)]


def parse_docstring_sections(value):
    """Return the text under each heading of a NumPy-style docstring."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(value) or "", flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_docstring_has_example_and_documents_all_parameters(name):
    value = PUBLIC_OBJECTS[name]
    sections = parse_docstring_sections(value)
    assert ">>>" in sections.get("Examples", "")
    if inspect.isfunction(value):
        assert "Returns" in sections
    elif inspect.isclass(value) and not issubclass(value, Exception):
        assert {"Parameters", "Attributes"} & set(sections)
    if inspect.isfunction(value) or "Parameters" in sections:
        entries = re.findall(r"^(\w[\w, ]*?) :", sections.get("Parameters", ""), flags=re.MULTILINE)
        assert set(", ".join(entries).split(", ")) == set(get_signature(value).parameters)


@pytest.mark.parametrize("name", select_names(lambda value: isinstance(value, dict)))
def test_registry_docstring_example_runs(name):
    """pytest collects the doctests of functions and classes, but not those of instances."""
    example = doctest.DocTestParser().get_doctest(PUBLIC_OBJECTS[name].__doc__, {}, name, None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted
    assert not result.failed


def iter_wgk_classes(annotation):
    """Yield the classes defined in wgk that occur in a type annotation, except in callbacks."""
    if typing.get_origin(annotation) is Callable:
        return
    if inspect.isclass(annotation) and annotation.__module__.startswith("wgk."):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from iter_wgk_classes(argument)


def test_returned_and_raised_types_are_exported():
    annotations = [*vars(errors).values()]
    for value in PUBLIC_OBJECTS.values():
        if inspect.isfunction(value):
            annotations.append(get_signature(value).return_annotation)
        elif isinstance(value, dict):
            annotations.extend(type(entry) for entry in value.values())
        else:
            methods = [method for name, method in vars(value).items() if not name.startswith("_")]
            for method in filter(inspect.isfunction, methods):
                annotations.append(get_signature(method).return_annotation)
            if dataclasses.is_dataclass(value):
                annotations.extend(field.type for field in dataclasses.fields(value))
    classes = {cls for annotation in annotations for cls in iter_wgk_classes(annotation)}
    assert {wgk.Run, wgk.HalfStep, wgk.Pair, wgk.Transform, wgk.LimitError} <= classes
    assert {cls for cls in classes if getattr(wgk, cls.__name__, None) is not cls} == set()


def test_exported_names_do_not_shadow_modules():
    for package in (wgk, plots):
        module_names = {module.name for module in pkgutil.iter_modules(package.__path__)}
        assert not module_names & set(package.__all__)


def test_import_loads_neither_streamlit_nor_plotly():
    script = "import sys, wgk, wgk.cli; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def requires_clustering(value):
    if not inspect.isfunction(value):
        return False
    first_parameter, *_ = get_signature(value).parameters.values()
    return first_parameter.annotation in (wgk.Clustering, "Clustering")


@pytest.mark.parametrize("name", select_names(requires_clustering))
def test_array_instead_of_clustering_raises_explanatory_error(name):
    parameters = get_signature(PUBLIC_OBJECTS[name]).parameters.values()
    arguments = [POINTS for parameter in parameters if parameter.default is parameter.empty]
    with pytest.raises(wgk.InputError, match=r"wgk\.Clustering\(points, labels\)"):
        PUBLIC_OBJECTS[name](*arguments)


def test_functions_that_ignore_labels_accept_arrays():
    assert wgk.best_kmeans(POINTS, 2).cost == 1
    assert wgk.best_kmeans(pdist(POINTS), 2, metric="precomputed").cost == 1
    assert wgk.Lloyd(POINTS).run(seeds=[0, 2]).cost == 1
    assert wgk.Lloyd(pdist(POINTS), "precomputed").run(seeds=[0, 2]).cost == 1
    assert pdist(wgk.embed(pdist(POINTS)).clustering.points) == pytest.approx(pdist(POINTS))


def test_result_repr_is_short_and_shows_main_value():
    clustering = wgk.make_clusters((500, 500), rng=0)
    run = wgk.Lloyd(clustering).run(codes=clustering.codes)
    for result, expected_text in [
        (clustering, f"{clustering.cost:.6g}"),
        (run, f"{clustering.cost:.6g}"),
        (run.steps[-1], f"{clustering.cost:.6g}"),
        (wgk.certify(clustering)["variational"], "margin=0.2"),
        (wgk.embed(clustering), "delta=0"),
        (wgk.derive(clustering, 7), "count=7"),
        (wgk.compare(clustering, clustering), "consistent"),
        (wgk.seeding_success(clustering, 10, rng=0), "rate=1"),
        (wgk.incremental_kmeans(clustering, 2), "perfect=True"),
    ]:
        assert expected_text in repr(result)
        assert len(repr(result)) <= 100


def assert_deeply_immutable(value):
    """Check `value` and everything that is reachable through its documented attributes."""
    if isinstance(value, np.ndarray):
        assert not value.flags.writeable
    elif isinstance(value, Mapping | tuple):
        assert not isinstance(value, MutableMapping)
        for item in value.values() if isinstance(value, Mapping) else value:
            assert_deeply_immutable(item)
    elif not isinstance(value, str | int | float | None):
        section = parse_docstring_sections(type(value))["Attributes"]
        entries = re.findall(r"^(\w[\w, ]*?) :", section, flags=re.MULTILINE)
        for name in ", ".join(entries).split(", "):
            assert_deeply_immutable(getattr(value, name))
            with pytest.raises(AttributeError):
                setattr(value, name, None)


IMMUTABLE_RESULT_FACTORIES = {
    "Clustering": lambda clustering: wgk.move(clustering, 0, (1, 0)),
    "Verdict": lambda clustering: wgk.certify(clustering)["dual"],
    "Run": lambda clustering: wgk.Lloyd(clustering).run(seeds=[0, 1, 2]),
    "StreamResult": lambda clustering: wgk.incremental_kmeans(clustering, 3),
    "Embedding": lambda clustering: wgk.embed(wgk.transform(clustering, "inner", 0.5)),
    "Comparison": lambda clustering: wgk.compare(clustering, wgk.spread(clustering, 0.5)),
    "Derivation": wgk.derive,
    "IdealKMeansResult": wgk.ideal_kmeans,
    "Rate": lambda clustering: wgk.seeding_success(clustering, 10, rng=0),
}


@pytest.mark.parametrize("type_name", IMMUTABLE_RESULT_FACTORIES)
def test_result_is_immutable_and_picklable(type_name):
    result = IMMUTABLE_RESULT_FACTORIES[type_name](wgk.make_clusters(rng=0))
    assert type(result) is getattr(wgk, type_name)
    assert_deeply_immutable(result)
    assert type(pickle.loads(pickle.dumps(result))) is type(result)


@pytest.mark.parametrize("rng", [-1, 0.5, "seven"])
@pytest.mark.parametrize(
    "call_with_rng",
    [
        lambda clustering, rng: wgk.best_kmeans(clustering, 2, rng=rng),
        lambda clustering, rng: wgk.seeding_success(clustering, rng=rng),
        lambda clustering, rng: wgk.derive(clustering, rng=rng),
        lambda clustering, rng: wgk.make_clusters(rng=rng),
    ],
)
def test_invalid_rng_error_includes_value(call_with_rng, rng):
    with pytest.raises(wgk.InputError, match=re.escape(repr(rng))):
        call_with_rng(wgk.Clustering(POINTS, [0, 0, 1, 1]), rng)
