import csv
import io
from dataclasses import astuple

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from palmforge.errors import InvalidRequestError
from palmforge.specs.importing import ImportSpec
from palmforge_models.errors import InputError
from palmforge_workers.kinds.importing.labels import take_inventory
from palmforge_workers.kinds.importing.sources import Entry

PHOTOS = ["a/1.jpg", "a/2.JPG", "José/3.png"]
CLEAN = (
    "path,identity,subject,hand,session\n"
    "a/1.jpg,007,7,left,1\na/2.JPG,007,7,left,2\nJosé/3.png,Zoë,8,right,1\n"
)


def inventory(paths, table=None, rule="auto", wrapper="", table_name="labels.csv", spec=()):
    files = paths.copy() if isinstance(paths, dict) else dict.fromkeys(paths, b"x")
    if table is not None:
        files[table_name] = table if isinstance(table, bytes) else table.encode()
    entries = [Entry(wrapper + path, len(data), lambda data=data: [data]) for path, data in files.items()]
    return take_inventory(
        entries, ImportSpec.parse({"upload": "u", "kind": "roi", "folders": rule, **dict(spec)})
    )


def described(*arguments, **options):
    return [(photo.path, *astuple(photo.labels)[:4]) for photo in inventory(*arguments, **options).photos]


def labels(*arguments, **options):
    return [photo.labels.identity for photo in inventory(*arguments, **options).photos]


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the capture"])
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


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
    **{encoding: CLEAN.encode(encoding) for encoding in ("cp1252", "utf-16", "utf-32")},
    "side": CLEAN.replace("hand", "Side").replace("left", "Left Hand"),
    "hands as labels": CLEAN.replace("path,identity,subject,hand", "filename,id,subject,label"),
    "full width": CLEAN.replace("7,left,1", "７,ｌｅｆｔ,1"),
    "padded and punctuated": CLEAN.replace("Zoë", "Zoë\0\0").replace("right", "R."),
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
    (CLEAN.replace("path", "where"), "'labels.csv' cannot be used. It has no heading row"),
    ("path,label\na/1.jpg,left\n", "`label` holds left and right"),
    (CLEAN.replace("subject", "Identity"), "two columns named `identity`"),
    (CLEAN.replace("right", "rechts"), "Line 4 .*'rechts'"),
    (CLEAN.replace("Zoë", "Smith, Zoë"), "Line 4 .*more cells"),
    (CLEAN.replace("a/2", '"a/2'), "Line 3 .*unclosed quote"),
    (CLEAN.replace("007", "1.23457E+11"), "Line 2 .*spreadsheet"),
    (CLEAN.replace("007", "1E+11"), "Line 2 .*'1E.11'"),
    (CLEAN + "a/1.jpg,008,7,left,1\n", "Line 5 .*line 2 say different things"),
    (CLEAN.replace("7,left,2", "9,left,2"), "two subjects"),
    (CLEAN.replace("007,7,left,2", "zoë,8,right,2"), "Spell one palm alike"),
    ("path,identity,hand\na/1.jpg,x,left\na/2.JPG,x,right\nJosé/3.png,x,\n", "Line 4 .*has both"),
    ("path,identity\n,x\n", "Line 2 .*no path"),
    ("path,identity\nb/9.jpg,x\n", "names none of the photos"),
]


@pytest.mark.parametrize(("table", "message"), BAD, ids=[message for _, message in BAD])
def test_a_table_that_could_be_misread_names_the_cause(table, message):
    with pytest.raises(InputError, match=message):
        inventory(PHOTOS, table)


def test_a_row_never_labels_another_folders_photo():
    found = inventory(["a/1.jpg", "b/1.jpg"], "path,identity\na/1.jpg,x\nc/1.jpg,y\nTotal,\n")
    assert [photo.labels.identity for photo in found.photos] == ["x", ""]
    assert [row.line for row in found.missing] == [3]
    with pytest.raises(InputError, match="could be"):
        inventory(["a/1.jpg", "b/1.jpg"], "path,identity\n1.jpg,x\n")


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["a/1.CR2", "a/2.CR2"], r"no photos .* 2 × \.cr2"),
        ([*PHOTOS, "labels.xlsx"], "not a readable workbook"),
        ([*PHOTOS, "people.ods"], "format is not read"),
        ([*PHOTOS, "prices.csv"], "no heading row .* set `table` to none"),
        (["preview.png", "data/ds-1f-train-000000.tar"], "is a Palmforge dataset"),
        (["logo.png", *(f"{n}.zip" for n in range(4))], "mostly archives"),
        (["session1/1.jpg", "Session 2/1.jpg"], "name hands or sessions, not palms"),
        (["Left Hand/1.jpg", "Right Hand/1.jpg"], "name hands or sessions, not palms"),
        ([*PHOTOS, "labels.csv", "a/labels.csv"], "several tables"),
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


@pytest.mark.parametrize("name", ["metadata.csv", "info/Who is who.TSV", "list.txt"])
def test_a_table_is_used_under_any_name(name):
    found = inventory({**dict.fromkeys(PHOTOS, b"x"), "README.txt": b"See a/1.jpg."}, CLEAN, table_name=name)
    assert [photo.labels.identity for photo in found.photos] == ["007", "007", "Zoë"]
    assert (found.origin, found.ignored) == (f"the table {name}", ["README.txt"])


def test_every_sheet_of_a_workbook_is_read():
    heading = ["File name", "Identity", "Session"]
    data = workbook(
        [["Palms"], [], heading, ["a/1.jpg", "007", 1.0], ["a/2.JPG", 8, 2]], [heading, ["3.png", "Zoë"]]
    )
    found = described(PHOTOS, data, table_name="palms.xlsx")
    assert [row[1::3] for row in found] == [("007", "1"), ("8", "2"), ("Zoë", "")]


@pytest.mark.parametrize(
    ("name", "table", "spec"),
    [
        ("labels.csv", CLEAN, {"folders": "last"}),
        ("labels.csv", CLEAN, {"pattern": "{subject}/*"}),
        ("train.txt", "a/1.jpg 0\na/2.JPG 0\n", {}),
        ("metadata.jsonl", '{"file_name": "a/1.jpg"}\n{"file_name": "a/2.JPG"}\n', {}),
    ],
)
def test_a_table_goes_unused_only_at_the_users_word(name, table, spec):
    with pytest.raises(InputError, match="set `table` to none"):
        inventory(PHOTOS, table, table_name=name, spec=spec)
    assert labels(PHOTOS, table, table_name=name, spec=spec | {"table": "none"}) == ["a", "a", "José"]


def test_one_of_several_tables_can_be_named():
    files = {**dict.fromkeys(PHOTOS, b"x"), "old/labels.csv": b"?"}
    assert labels(files, CLEAN, wrapper="palms/", spec={"table": "Labels.csv"}) == ["007", "007", "Zoë"]
    with pytest.raises(InputError, match=r"no table 'x\.csv'"):
        inventory(files, spec={"table": "x.csv"})


def test_other_columns_are_kept_and_never_taken_for_labels():
    table = (
        "id,file,person,side,Handedness,Skin tone\n1,a/1.jpg,ann,palmar,left,V\n2,a/2.JPG,ann,dorsal,left,\n"
    )
    first, second, _ = (photo.labels for photo in inventory(PHOTOS, table).photos)
    assert (first.identity, first.hand, second.identity) == ("ann", "", "ann")
    assert first.columns == {"id": "1", "side": "palmar", "handedness": "left", "skin_tone": "V"}


def test_a_row_with_more_folders_means_the_photo_that_fits_best():
    table = "path,identity\nroot/a/1.jpg,x\nroot/1.jpg,y\nroot/ba/1.jpg,z\n"
    assert labels(["a/1.jpg", "1.jpg", "ba/1.jpg"], table) == ["x", "y", "z"]


def test_levels_that_name_sessions_and_hands_are_no_identities():
    paths = ["Session 1/ann/left_hand/1.jpg", "Session 2/ann/Right Palm/1.jpg"]
    assert [row[1:] for row in described(paths)] == [("ann", "", "left", "1"), ("ann", "", "right", "2")]


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("{subject}_{session}_h_{hand}_*.jpg", "x/001_F_h_L_07.JPG", ("001", "001", "left", "F", {})),
        ("{subject}_*.jpg", "Right Hand/ann_1_2.jpg", ("ann", "ann", "right", "", {})),
        (
            "{Device}\\{subject:3}{hand}*",
            "pixel/007r12.png",
            ("007", "007", "right", "", {"device": "pixel"}),
        ),
        ("{palm} (*).jpg", "session2/a.b (3).jpg", ("a.b", "", "", "2", {})),
    ],
)
def test_a_pattern_reads_labels_from_paths(pattern, path, expected):
    other = "other/" + path.partition("/")[2]
    assert astuple(inventory([path, other], spec={"pattern": pattern}).photos[0].labels) == expected


@settings(derandomize=True, max_examples=50)
@given(st.text("ab1.+( é", min_size=1, max_size=6), st.sampled_from(["_", "-", " - ", "/"]))
def test_a_pattern_gives_back_what_a_path_was_made_from(subject, between):
    spec = {"pattern": f"{{subject}}{between}x{{session}}.jpg"}
    assert described([f"{subject}{between}x9.jpg"], spec=spec)[0][2::2] == (subject, "9")


def test_a_pattern_that_misses_the_photos_stops_at_once():
    with pytest.raises(InputError, match="does not fit 1 of the 1 photos"):
        inventory(["a" * 900 + ".jpg"], spec={"pattern": "{subject}" + "a*" * 60 + "b.jpg"})


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"pattern": "*.jpg"}, "needs {identity} or {subject}"),
        ({"pattern": "{subject}{session}.jpg"}, "Give a width"),
        ({"pattern": "{subject.jpg"}, "is no field"),
        ({"pattern": "{subject}/{person}"}, "occurs twice"),
        ({"pattern": "{subject}/*", "folders": "last"}, "replaces `folders`"),
        ({"table": "a.csv", "per_palm": 2}, "Give one of"),
        ({"frame_size": 512}, "has no frame"),
    ],
)
def test_a_field_that_could_not_count_is_refused(spec, message):
    with pytest.raises(InvalidRequestError, match=message):
        inventory(PHOTOS, spec=spec)


def test_every_n_files_are_one_palm_in_the_order_of_their_numbers():
    paths = [f"{folder}/{n}.bmp" for folder in ("session1", "b") for n in (10, 9, 1, 2)]
    found = described(paths, spec={"per_palm": 2})
    assert [row[1] for row in found] == ["00002", "00002", "00001", "00001"] * 2
    assert [row[4] for row in found[::4]] == ["1", "b"]
    assert labels(paths, rule="all", spec={"per_palm": 2})[::4] == ["session1/00002", "b/00002"]
    with pytest.raises(InputError, match="do not divide into palms of 2"):
        inventory(paths[1:], spec={"per_palm": 2})
