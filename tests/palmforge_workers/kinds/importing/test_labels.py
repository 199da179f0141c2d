import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge_models.errors import InputError
from palmforge_workers.kinds.importing.labels import take_inventory
from palmforge_workers.kinds.importing.sources import Entry

PHOTOS = ["a/1.jpg", "a/2.JPG", "José/3.png"]
CLEAN = (
    "path,identity,subject,hand,session\n"
    "a/1.jpg,007,7,left,1\na/2.JPG,007,7,left,2\nJosé/3.png,Zoë,8,right,1\n"
)


def inventory(paths, table=None, rule="auto", wrapper="", table_name="labels.csv"):
    files = dict.fromkeys(paths, b"")
    if table is not None:
        files[table_name] = table if isinstance(table, bytes) else table.encode()
    entries = [Entry(wrapper + path, len(data), lambda data=data: data) for path, data in files.items()]
    return take_inventory(entries, rule)


def described(*arguments, **options):
    return [(p.path, p.label, p.subject, p.hand, p.session) for p in inventory(*arguments, **options).photos]


def labels(*arguments, **options):
    return [photo.label for photo in inventory(*arguments, **options).photos]


@pytest.mark.parametrize("wrapper", ["", "My photos/", "home/me/palms/"])
def test_folders_name_identities_whatever_wraps_them(wrapper):
    assert described([*PHOTOS, "loose.jpg", "notes.txt"], wrapper=wrapper) == [
        ("a/1.jpg", "a", "", "", ""),
        ("a/2.JPG", "a", "", "", ""),
        ("José/3.png", "José", "", "", ""),
        ("loose.jpg", "", "", "", ""),
    ]


def test_a_lone_folder_is_a_wrapper_unless_it_is_asked_for():
    assert labels(["photos/1.jpg", "photos/2.jpg"]) == ["", ""]
    assert labels(["ann/1.jpg", "ann/2.jpg"], rule="last") == ["ann", "ann"]


@pytest.mark.parametrize("paths", [["ann/Left/1.jpg", "ann/R/1.jpg"], ["left/ann/1.jpg", "right/ann/1.jpg"]])
def test_a_level_named_left_or_right_gives_the_hand(paths):
    assert [row[1:4:2] for row in described([*paths, "bob/1.jpg"])[:2]] == [("ann", "left"), ("ann", "right")]


def test_nested_folders_are_not_guessed_at():
    paths = ["s1/ann/1.jpg", "s1/bob/1.jpg", "s2/ann/1.jpg"]
    with pytest.raises(InputError, match=r"unclear whether 's1/ann/1\.jpg' and 's1/bob/1\.jpg'"):
        inventory(paths)
    assert labels(paths, rule="first") == ["s1", "s1", "s2"]
    assert labels(paths, rule="last") == ["ann", "bob", "ann"]
    assert labels(paths, rule="all") == ["s1/ann", "s1/bob", "s2/ann"]
    assert labels(paths, rule="none") == ["", "", ""]


SAVED = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace(",", ";").replace("\n", ";;\r\n") + ";;;;;;\r\n",
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs and old line ends": CLEAN.replace(",", "\t").replace("\n", "\r"),
    "title": 'Palms of 2026, "final",,,\n,,,,\n' + CLEAN.replace("\n", "\n\n"),
    "typed": CLEAN.replace(",", " , ")
    .replace("path", "File Name")
    .replace("left", "L")
    .replace("right", "Right"),
    "upper-case paths": CLEAN.replace("a/1.jpg", "A/1.JPG"),
    "windows paths": CLEAN.replace("a/", "C:\\Users\\me\\palms\\a\\"),
    "bare names": CLEAN.replace("a/", "").replace("José/", ""),
    "decomposed accents": CLEAN.replace("é", "e\u0301").replace("ë", "e\u0308"),
    "kept zeros": CLEAN.replace("007", '="007"'),
    "whole numbers as floats": CLEAN.replace(",7,", ",7.0,", 1),
    "joined files": CLEAN + CLEAN,
    "said once": CLEAN.replace("007,7,left,2", "007,,NA,2"),
}


@pytest.mark.parametrize("table", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(table):
    assert described(PHOTOS, table, wrapper="palms/", table_name="Labels.CSV") == [
        ("a/1.jpg", "007", "7", "left", "1"),
        ("a/2.JPG", "007", "7", "left", "2"),
        ("José/3.png", "Zoë", "8", "right", "1"),
    ]


BAD = [
    (CLEAN.encode("cp1252"), "Line 4 .* not UTF-8"),
    (CLEAN.replace("identity", "who"), "no heading row"),
    (CLEAN.replace("subject", "Identity"), "two columns named `identity`"),
    (CLEAN.replace("right", "rechts"), "Line 4 .* 'rechts'"),
    (CLEAN.replace("Zoë", "Smith, Zoë"), "Line 4 .* more cells"),
    (CLEAN.replace("a/2", '"a/2'), "Line 3 .* unclosed quote"),
    (CLEAN.replace("007", "1.23457E+11"), "Line 2 .* spreadsheet"),
    (CLEAN + "a/1.jpg,008,7,left,1\n", "Line 5 .* line 2 say different things"),
    (CLEAN.replace("7,left,2", "9,left,2"), "two subjects"),
    (CLEAN.replace("007,7,left,2", "zoë,8,right,2"), "Spell one palm alike"),
    ("path,identity,hand\na/1.jpg,x,left\na/2.JPG,x,right\nJosé/3.png,x,\n", "Line 4 .* has both"),
    ("path,identity\n,x\n", "Line 2 .* no path"),
    ("path,identity\nb/9.jpg,x\n", "names none of the photos"),
]


@pytest.mark.parametrize(("table", "message"), BAD, ids=[message for _, message in BAD])
def test_a_table_that_could_be_misread_names_the_cause(table, message):
    with pytest.raises(InputError, match=message):
        inventory(PHOTOS, table)


def test_a_row_never_labels_another_folders_photo():
    found = inventory(["a/1.jpg", "b/1.jpg"], "path,identity\na/1.jpg,x\nc/1.jpg,y\n")
    assert [photo.label for photo in found.photos] == ["x", ""]
    assert [row.line for row in found.missing] == [3]
    with pytest.raises(InputError, match="could be"):
        inventory(["a/1.jpg", "b/1.jpg"], "path,identity\n1.jpg,x\n")


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["a/1.CR2", "a/2.CR2"], r"no photos .* 2 × \.cr2"),
        ([*PHOTOS, "labels.xlsx"], "is a workbook"),
        ([*PHOTOS, "labels.csv", "a/labels.csv"], "two labels files"),
    ],
)
def test_a_source_that_cannot_be_labelled_says_why(paths, message):
    with pytest.raises(InputError, match=message):
        inventory(paths)


@settings(derandomize=True, max_examples=100)
@given(st.text(" ,;\t\"'<>=%é漢ab1", max_size=12), st.sampled_from(",;\t"))
def test_any_label_survives_a_csv_writer(text, separator):
    label, table = f"x{text}x", io.StringIO()
    csv.writer(table, delimiter=separator).writerows([["identity", "path"], [label, "1.jpg"]])
    assert labels(["1.jpg"], table.getvalue()) == [label]
