"""The lakehouse example on a user's own Delta table."""

from support import LAKEHOUSE, pdf_bytes, run_script


def test_a_second_run_reads_only_new_and_changed_rows_and_forgets_the_old(tmp_path, sail, model):
    def ask(documents):
        files = sail.createDataFrame(list(documents.items()), "id int, content binary")
        files.write.format("delta").mode("overwrite").save(str(lake / "files"))
        return run_script(LAKEHOUSE, lake, "What's a walrus' food?").stdout

    def table(name):
        return {row.id: row for row in sail.read.format("delta").load(str(lake / name)).collect()}

    lake, kept = tmp_path / "lake", {1: pdf_bytes("Tides are high in spring."), 5: None}
    assert "to pages: 4" in ask(kept | {2: pdf_bytes("Gulls eat chips."), 3: pdf_bytes("Seals eat fish.")})
    read_at = table("pages")[1].read_at
    printed = ask(kept | {2: pdf_bytes("Walruses eat clams."), 4: pdf_bytes("The quay is closed.")})
    assert "to pages: 2" in printed and "Walruses eat clams." in printed.splitlines()[5]
    assert sorted(table("pages")) == [1, 2, 4, 5] and table("pages")[1].read_at == read_at
    assert sorted(row.text for row in table("chunks").values()) == [
        "The quay is closed.",
        "Tides are high in spring.",
        "Walruses eat clams.",
    ]


def test_a_path_that_sail_would_garble_is_refused(tmp_path):
    assert "without spaces" in run_script(LAKEHOUSE, tmp_path / "my `lake`", "Why?", code=1).stderr
    assert not list(tmp_path.iterdir())
