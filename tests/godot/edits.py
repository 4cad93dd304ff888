from tests.trees import make_tree


def written(tree, files):
    """Like make_tree, but a file may also be given as an edit: (old text, new text)."""

    def content(path, value):
        if not isinstance(value, tuple):
            return value
        assert value[0] in tree.text(path)
        return tree.text(path).replace(*value)

    return make_tree({path: content(path, value) for path, value in files.items()}, tree)
