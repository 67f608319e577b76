from doctriage_shared.sources import find_sources


def test_backups_and_the_notes_of_file_managers_are_no_documents(tmp_path):
    for name in ("a.pdf", "a.pdf~", "a.pdf:Zone.Identifier", "Icon\r", "~$a.docx", "._a.pdf"):
        (tmp_path / name).write_text("x")
    assert [source.name for source in find_sources([tmp_path])] == ["a.pdf"]


def test_a_link_to_a_folder_is_reported_and_not_followed(tmp_path):
    (tmp_path / "more").symlink_to(tmp_path)
    (source,) = find_sources([tmp_path])
    assert (source.name, "give that folder too" in source.problem) == ("more", True)
