"""DRA selectors, compared with the CEL project's own runtime. What Kubernetes adds to CEL is in tables."""

import random
import re

import pytest
from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_optional, ext_strings

from sluiceway.api import device_selectors, limits

ATTRIBUTES = {"model": "A100-sxm", "cores": 7, "fast": True, "zones": ["a", "b"]}
OWN = "device.attributes['gpu.example.com']"
MEMORY = "device.capacity['gpu.example.com'].memory"
DEVICE = {
    "driver": "gpu.example.com",
    "attributes": device_selectors.Domains(
        {
            "gpu.example.com": ATTRIBUTES,
            "more": {"version": device_selectors.version("1.2.3"), "uuid": device_selectors.OneOf("here".__eq__)},
        }
    ),
    "capacity": device_selectors.Domains({"gpu.example.com": {"memory": device_selectors.amount("40Gi")}}),
}

# B is a bool, I an int, D a double, S a string, L a list of strings, and ? any of them.
GRAMMAR = {
    "B": (
        ["true", "false", f"{OWN}.fast", f"{OWN}.absent", f"has({OWN}.model)", f"has({OWN}.absent)"],
        """!(<B>); <B> && <B>; <B> || <B>; <B> || <B> && <B>; (<B> ? <B> : <B>); (<I> < <I>); (<I> >= <I>);
        (<D> > <D>); (<S> <= <S>); (<I> == <I>); (<S> != <S>); (<L> == <L>); (dyn(<?>) == dyn(<?>));
        (dyn(<I>) < dyn(<D>)); (<S> in <L>); (<S> in {'a': 1, 'b': 2}); <S>.contains(<S>); <S>.startsWith(<S>);
        <S>.endsWith(<S>); <S>.matches('^[aA]\\\\d+|b$'); <S>.matches(r'(?i)\\w-S'); <L>.all(x, x < <S>);
        <L>.exists(x, <B> || x == 'a'); <L>.exists_one(x, x != <S>); cel.bind(v, <I>, <B> || v > 0);
        (dyn(<?>) && <B>); {'a': <B>}[?<S>].orValue(<B>); {'a': <I>}.?b.hasValue(); (<I> + <I> * <I> > <I> - <I>)""",
    ),
    "I": (
        ["0", "1", "2", "(-3)", "0x10", "9223372036854775807", f"{OWN}.cores"],
        """(<I> + <I>); (<I> - <I> - <I>); (<I> * <I>); (<I> / <I>); (<I> % <I>); -(<I>); size(<S>); <L>.size();
        int(<S>); int(<D>); <S>.indexOf(<S>); (<B> ? <I> : <I>); [<I>, <I>][<I>]; dyn(<S>)""",
    ),
    "D": (["0.0", "1.5", "2e3", ".25"], "(<D> + <D>); (<D> * <D>); (<D> - <D>); (<D> / 4.0); double(<I> % 9)"),
    "S": (
        ["''", "'a'", '"b"', "'7'", r"' \x41\u00e9\n'", "'''a'b'''", "device.driver", f"{OWN}['model']"],
        """(<S> + <S>); string(<I>); <S>.lowerAscii(); <S>.upperAscii(); <S>.trim(); <S>.replace('a', <S>);
        <L>.join(<S>); <L>[<I>]; <S>.charAt(0); (<S> + 'wxyz').substring(1, 3); (<B> ? <S> : <S>) // why\n""",
    ),
    "L": (
        ["['a']", "['a', 'b',]", f"{OWN}.zones"],
        "[<S>, <S>]; (<L> + <L>); <L>.filter(x, <B>); <L>.map(x, x + <S>); <L>.map(x, x > <S>, x); <S>.split('.')",
    ),
}


def generated(rng, sort, depth):
    leaves, forms = GRAMMAR[rng.choice("BIDSL") if sort == "?" else sort]
    if not depth:
        return rng.choice(leaves)
    form = rng.choice(forms.split(";")).lstrip()
    return re.sub(r"<([BIDSL?])>", lambda hole: generated(rng, hole[1], rng.randrange(depth)), form)


def passes(expression):
    budget = device_selectors.Budget(limits.SELECTOR_STEPS)
    return device_selectors.read(expression).passing([DEVICE], budget)[0]


def outcome(expression):
    """None for an error."""
    return passes(expression) or (False if passes(f"!({expression})") else None)


def test_generated_expressions_come_out_as_in_the_reference_runtime():
    extensions = [ext_bindings.ExtBindings(), ext_optional.ExtOptional(), ext_strings.ExtStrings()]
    reference = cel.NewEnv(variables={"device": cel.Type.DYN}, extensions=extensions)
    device = {"driver": DEVICE["driver"], "attributes": {"gpu.example.com": ATTRIBUTES}}
    rng = random.Random(1)
    seen = []
    for _ in range(3000):
        expression = generated(rng, "B", 5)
        value = reference.compile(expression, disable_check=True).eval(data={"device": device})
        seen.append(value.value() if value.type() == cel.Type.BOOL else None)
        assert outcome(expression) is seen[-1], expression
    assert min(map(seen.count, (True, False, None))) > 300


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (f"{MEMORY}.compareTo(quantity('40960Mi')) == 0 && {MEMORY} == quantity('40Gi')", True),
        (f"{MEMORY}.isGreaterThan(quantity('40Gi'))", False),
        (f"{MEMORY}.sub(quantity('39Gi')).add(1).asInteger() == 1073741825", True),
        ("quantity('1500m').asInteger() == 1", None),
        ("quantity('much').isInteger()", None),
        ("device.attributes['more'].version.isLessThan(semver('1.10.0'))", True),
        ("semver('1.0.0-rc.2').isLessThan(semver('1.0.0-rc.10')) && semver('1.0.0+a').minor() == 0", True),
        ("semver('1.0.0-rc.2').isGreaterThan(semver('1.0.0'))", False),
        ("'model' in device.attributes['other.example.com']", False),
        ("has(device.attributes['other.example.com'].model)", False),
        (f"sets.intersects({OWN}.zones, ['b', 'c']) && !sets.contains({OWN}.zones, ['c'])", True),
        (f"{OWN}.model.find('[0-9]+') == '100'", True),
        ("'a'.matches('(')", None),
        (f"'{'a' * 60}!'.matches('^(a+)+$')", False),
        ("device.attributes['more'].uuid == 'elsewhere'", False),
    ],
)
def test_what_kubernetes_adds(expression, expected):
    assert outcome(expression) is expected


@pytest.mark.parametrize("test", ["== 'here'", "in ['x', 'here']", ".startsWith('h')"])
def test_a_test_of_an_attribute_that_is_left_out_may_go_either_way(test):
    expression = f"device.attributes['more'].uuid {test}"
    assert passes(expression) and passes(f"!({expression})")
    assert not passes(f"{expression} && false")


def doubled(first, double):
    return f"cel.bind(v, {first}, " + f"cel.bind(v, {double}, " * 30 + "v == v" + ")" * 31


@pytest.mark.parametrize(
    ("expression", "why"),
    [
        ("true || ip(device.driver).family() == 4", r"calls family\(\)"),
        ("node.name == 'a'", "uses node"),
        ("1u == 1u", "cannot read at 'u'"),
        ("(" * 100 + "true" + ")" * 100, "nested"),
        ("1" + " + 1" * 100 + " > 0", "nested"),
        ("true" + " && true" * limits.SELECTOR_TOKENS, "tokens"),
        (doubled("'aa'", "v + v"), "steps"),
        (doubled("[1]", "[v, v]"), "steps"),
        (doubled("[1, 2]", "v.map(x, v)"), "steps"),
        (doubled("'aa'", "v.replace('a', v)"), "steps"),
        (f"{[*range(99)]}.exists(n, 'a'.matches(string(n)))", "steps"),
        (r"'a'.matches('\\pL{999}')", "too large a regular expression"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_not_evaluated_is_said(expression, why):
    with pytest.raises(device_selectors.NotEvaluated, match=why):
        passes(expression)
