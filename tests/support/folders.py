"""Making folders of files, and reading them back."""


def make_folder(folder, files):
    """`files` maps relative paths to their content, or to None for a folder."""
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / name).mkdir()
        else:
            (folder / name).write_bytes(content)
    return folder


def files_of(folder):
    """The inverse of `make_folder`, with every folder on the way."""
    return {
        str(each.relative_to(folder)): None if each.is_dir() else each.read_bytes()
        for each in folder.rglob("*")
    }
