import json
from base64 import b64decode
from hashlib import sha256
from itertools import product

import pytest

from memsieve.domain.errors import InvalidInputError
from memsieve.erasure.certificate.hashing import canonical_json
from memsieve.erasure.certificate.merkle import Tree, is_included, leaf_hash


def recursive_root(leaves):
    if len(leaves) < 2:
        return sha256(b"".join(b"\0" + leaf for leaf in leaves)).digest()
    split = 2 ** ((len(leaves) - 1).bit_length() - 1)
    return sha256(b"\1" + recursive_root(leaves[:split]) + recursive_root(leaves[split:])).digest()


def recursive_path(index, leaves):
    """PATH of RFC 6962, section 2.1.1."""
    if len(leaves) < 2:
        return []
    split = 2 ** ((len(leaves) - 1).bit_length() - 1)
    if index < split:
        return [*recursive_path(index, leaves[:split]), recursive_root(leaves[split:])]
    return [*recursive_path(index - split, leaves[split:]), recursive_root(leaves[:split])]


def recursive_root_from(leaf, index, size, path):
    """PATH read backwards. None if the path is not as long as that place needs."""
    if size == 1 or not path:
        return leaf if size == 1 and not path else None
    split = 2 ** ((size - 1).bit_length() - 1)
    if index < split:
        left, right = recursive_root_from(leaf, index, split, path[:-1]), path[-1]
    else:
        left, right = path[-1], recursive_root_from(leaf, index - split, size - split, path[:-1])
    return left and right and sha256(b"\1" + left + right).digest()


def spoiled(node):
    return [b"", node[:-1], node + b"\0", bytes([node[0] ^ 1]) + node[1:], node[::-1]]


def test_the_root_is_that_of_the_recursive_definition():
    leaves = [bytes([n]) * n for n in range(70)]
    for size in range(len(leaves)):
        assert Tree(leaves[:size]).root == recursive_root(leaves[:size])


def test_a_root_computed_with_sha256sum_is_reproduced():
    assert (
        Tree([b"a", b"b", b"c"]).root.hex()
        == "36642e73c2540ab121e3a6bf9545b0a24982cd830eb13d3cd19de3ce6c021ec1"
    )


@pytest.mark.parametrize("size", [1, 2, 3, 5, 8, 13, 33])
def test_a_path_proves_its_own_leaf_at_its_own_index_and_nothing_else(size):
    leaves = [bytes([n]) for n in range(size)]
    tree = Tree(leaves)
    for index, leaf in enumerate(map(leaf_hash, leaves)):
        path = tree.path(index)
        proved = [i for i in range(-1, size + 1) if is_included(leaf, i, size, path, tree.root)]
        assert proved == [index]
        assert not is_included(leaf_hash(b"other"), index, size, path, tree.root)
        assert not is_included(leaf, index, size, [*path, leaf], tree.root)


@pytest.mark.parametrize("size", range(1, 18))
def test_a_path_is_that_of_the_definition_and_holds_only_where_the_definition_says(size):
    leaves = [b"leaf %d" % n for n in range(size)]
    tree = Tree(leaves)
    for index, leaf in enumerate(map(leaf_hash, leaves)):
        path = recursive_path(index, leaves)
        assert tree.path(index) == path
        for at, among in product(range(20), range(20)):
            holds = at < among and recursive_root_from(leaf, at, among, path) == tree.root
            assert is_included(leaf, at, among, path, tree.root) == holds


@pytest.mark.parametrize(("index", "size"), [(0, 1), (1, 2), (2, 7), (6, 7), (8, 9)])
def test_a_proof_with_any_part_changed_cut_or_added_is_refused(index, size):
    leaves = [b"leaf %d" % n for n in range(size)]
    leaf, root = leaf_hash(leaves[index]), recursive_root(leaves)
    path = recursive_path(index, leaves)
    paths = [[*path, root], [root, *path], [*path, b""]]
    for at, node in enumerate(path):
        paths += [[*path[:at], each, *path[at + 1 :]] for each in spoiled(node)]
        paths.append(path[:at] + path[at + 1 :])
    assert is_included(leaf, index, size, path, root)
    assert not any(is_included(leaf, index, size, each, root) for each in paths)
    assert not any(is_included(each, index, size, path, root) for each in spoiled(leaf))
    assert not any(is_included(leaf, index, size, path, each) for each in spoiled(root))


def test_a_proof_of_what_is_no_hash_is_refused_even_if_its_bytes_add_up():
    tree, (left, right) = Tree([b"a", b"b"]), map(leaf_hash, [b"a", b"b"])
    assert not is_included(left[:-1], 0, 2, [left[-1:] + right], tree.root)
    assert not is_included(b"", 0, 1, [], b"")


# Each form is what Node's JSON.stringify writes once the keys are sorted, as RFC 8785 defines it.
CANONICAL_FORMS = {
    ' { "b" : [ ] ,\n"a" : { } , "" : [ null , true , false ] } ': (
        '{"":[null,true,false],"a":{},"b":[]}'
    ),
    '[{"z":{"y":1,"x":[{"q":2,"p":3}]}},9,1]': '[{"z":{"x":[{"p":3,"q":2}],"y":1}},9,1]',
    '{"B":0,"9":0,"10":0,"ab":0,"a":0,"_":0}': '{"10":0,"9":0,"B":0,"_":0,"a":0,"ab":0}',
    '{"öl":0,"zoo":0,"Öl":0,"ofen":0}': '{"ofen":0,"zoo":0,"Öl":0,"öl":0}',
    r'{"\ue000":0,"\ud83c\udf75":0,"\ud7ff":0}': '{"\ud7ff":0,"\U0001f375":0,"\ue000":0}',
    r'["n\u0303","\u00f1"]': '["n\u0303","\u00f1"]',
    r'"\u0008\u0009\u000A\u000C\u000D\u0022\u005C\/"': r'"\b\t\n\f\r\"\\/"',
    r'"\u0000\u000B\u001B\u007F\u0085\u2028<&>"': '"\\u0000\\u000b\\u001b\x7f\x85\u2028<&>"',
    "[-0.0, 7.0, 1.250, 12E2, -3e-2]": "[0,7,1.25,1200,-0.03]",
    "[2e20, 2e21, 2e-6, 2e-7, 1.5e300]": "[200000000000000000000,2e+21,0.000002,2e-7,1.5e+300]",
    "[0.1000000000000000055, 123456789.123456789]": "[0.1,123456789.12345679]",
}


@pytest.mark.parametrize(("written", "canonical"), CANONICAL_FORMS.items())
def test_canonical_json_is_one_spelling_of_each_value(written, canonical):
    assert canonical_json(json.loads(written)) == canonical.encode()


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 2**53 + 1, "\ud800", {1: 2}])
def test_a_value_without_a_canonical_form_is_refused(value):
    with pytest.raises(InvalidInputError):
        canonical_json(value)


def test_canonical_json_sorts_by_utf16_and_writes_numbers_as_javascript_does():
    value = {"\uff5e": 2.0, "\U0001f40d": [1e21, 0.000001], "é": "\n\x1f/"}
    expected = '{"é":"\\n\\u001f/","\U0001f40d":[1e+21,0.000001],"\uff5e":2}'
    assert canonical_json(value) == expected.encode()


def test_the_published_roots_are_reproduced(shared_data):
    vectors = json.loads((shared_data / "vectors/merkle-rfc6962/roots.json").read_bytes())
    leaves = list(map(bytes.fromhex, vectors["leaves_hex"]))
    roots = [Tree(leaves[:size]).root.hex() for size in range(len(leaves) + 1)]
    assert roots == vectors["root_by_tree_size_hex"]


def test_the_published_inclusion_proofs_are_accepted_or_refused_as_they_should_be(shared_data):
    lines = (shared_data / "vectors/merkle-rfc6962/inclusion.jsonl").read_bytes().splitlines()
    assert lines
    for case in map(json.loads, lines):
        leaf, root = (b64decode(case[name] or "") for name in ("leafHash", "root"))
        path = [b64decode(node or "") for node in case["proof"] or ()]
        included = is_included(leaf, case["leafIdx"], case["treeSize"], path, root)
        assert included is not case["wantErr"], case["file"]


def test_the_published_canonical_forms_are_reproduced(shared_data):
    folder = shared_data / "vectors/jcs-rfc8785"
    inputs = list((folder / "input").glob("*.json"))
    assert inputs
    for path in inputs:
        expected = (folder / "output" / path.name).read_bytes()
        assert canonical_json(json.loads(path.read_bytes())) == expected
