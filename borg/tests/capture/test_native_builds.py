"""C and C++ projects, which are configured first and then built, often from subfolders."""

import pytest

from borg.tests.capture.repositories import REWRITE, Work
from borg.tests.capture.scripts import edit, episodes, fails, lesson, passes

TOO_OLD = (
    "CMake Error at CMakeLists.txt:1 (cmake_minimum_required):\n  Compatibility with CMake < 3.5 has been removed."
)
UNUSED = "cart.c:3:17: error: parameter 'tax' set but not used [-Werror=unused-but-set-parameter]"
STOPPED = f"{UNUSED}\nmake: *** [Makefile:2: cart.o] Error 1"
USE = edit("cart.c", "tax = 0;", "(void)tax;")
USED = "Edit cart.c:\n- tax = 0;\n+ (void)tax;"


def test_a_run_that_reaches_the_compiler_has_come_past_its_configuration():
    newer = edit("CMakeLists.txt", "cmake_minimum_required(VERSION 2.6)", "cmake_minimum_required(VERSION 3.10)")
    build = fails("cmake -S . -B build && cmake --build build", f"-- Configuring done\n{STOPPED}", 2)
    assert "VERSION 3.10" in lesson(fails("cmake -S . -B build", TOO_OLD), newer, build)["approach_summary"]


@pytest.mark.parametrize(
    "output",
    [
        "-- Generating done (0.0s)\nCMake Generate step failed.  Build files cannot be regenerated correctly.",
        "CMake Error at Probe.cmake:60 (message):\n  ld: x.o: undefined reference to `main'\n-- Configuring incomplete",
    ],
)
def test_a_configuration_that_fails_in_another_way_has_not_passed(output):
    retry = passes("cmake -S . -B build 2>&1 | tail -3", output)
    assert lesson(fails("cmake -S . -B build", TOO_OLD), edit("CMakeLists.txt", "a", "b"), retry) == "never passed"


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("autoreconf -i && ./configure CFLAGS=-Werror && make -k && make check", "make && make check"),
        ("cmake -S . -B build && cmake --build build -j2 -- -k", "cmake --build build"),
        ("make obj/libshop.a", "make -j4 obj/libshop.a"),
    ],
)
def test_a_compiler_s_error_clears_when_the_build_alone_is_repeated(failed, passed):
    assert lesson(fails(failed, STOPPED, 2), USE, passes(passed))["approach_summary"] == USED


@pytest.mark.parametrize(
    ("failed", "other", "output"),
    [
        ("cmake --build build", "cmake -S . -B build", ""),
        ("cmake --build build -j2", "cmake --build build --target clean", ""),
        ("cmake --build build", "cmake --build build | tail -1", "ninja: build stopped: subcommand failed."),
        ("make cart.o", "make till.o", ""),
        ("cc -c cart.c", "cc -c till.c", ""),
    ],
)
def test_another_job_of_the_same_builder_is_no_pass(failed, other, output):
    assert lesson(fails(failed, STOPPED, 2), USE, passes(other, output)) == "never passed"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (
            "cmake -S . -B build | tail",
            "-- Could NOT find GTest (missing: GTEST_LIBRARY)\n-- Build files have been written",
        ),
        ("./configure | tail", "config.status: creating Makefile\nRuby was not found, so the manual is not built."),
        ("./check | tail", "Testing invalid strings:\nTests failed: 0"),
    ],
)
def test_what_a_passing_build_remarks_is_no_error(command, output):
    assert episodes(passes(command, output)) == []


def test_a_place_is_found_in_the_subfolder_that_make_went_into(tmp_path):
    def sources(in_cart, in_till):
        return {"src/cart.c": f"\n\nint total(int tax)\n{{\n  {in_cart}\n}}\n", "src/till.c": in_till}

    work = Work(tmp_path / "shop", sources("tax = 0;", "int open;\n"))
    work.run("make", STOPPED, 2)
    work.run(f"{REWRITE}\nmake", "", files=sources("(void)tax;", "int open, tax;\n"))
    assert "+ (void)tax;" in work.lessons()[0].partition("Also done")[0]


def test_a_comment_can_be_what_a_compiler_wants_and_each_place_of_it_is_told(tmp_path):
    def source(remark):
        return {"cart.c": "".join(f"int {name}(int n)\n{{\n  case 1: n++;\n{remark}}}\n" for name in ("add", "pay"))}

    work = Work(tmp_path / "shop", source(""))
    work.run("make test", "cart.c:3:11: error: this statement may fall through\nmake: *** [test] Error 1", 2)
    work.run(f"{REWRITE}\nmake test", "", files=source("  // fall through\n"))
    assert work.lessons() == ["Edit cart.c:\n@@ in add\n+ // fall through\n@@ in pay\n+ // fall through"]


def test_to_compile_a_file_another_way_is_no_step():
    steps = [fails("make", STOPPED, 2), passes("g++ -fsyntax-only cart.c"), USE, passes("make")]
    assert lesson(*steps)["approach_summary"] == USED


def test_reports_of_one_error_are_one_though_their_long_names_were_cut_off():
    log = "\n".join(
        f"cart.h:5:2: error: no matching function for call to 'sort(std::{kind}<" for kind in ("list", "set")
    )
    assert len(episodes(fails("make 2>&1 | cut -c1-70", log))) == 1


TWICE = "/usr/bin/ld: till.o:cart.h:5: multiple definition of `tax'; cart.o:cart.h:5: first defined here"


def test_the_linker_s_own_path_does_not_single_out_a_change_of_the_shell_s():
    again = passes("export PATH=$PWD/venv/bin:$PATH; ./configure CFLAGS=-fcommon && make")
    assert "\nRun `./configure CFLAGS=-fcommon`." in lesson(fails("make", TWICE, 2), again)["approach_summary"]


def test_a_diff_before_the_build_is_not_its_error():
    diff = 'diff --git a/cart.c b/cart.c\n@@ -1,2 +1,2 @@\n+ if (open())\n     perror("Failed to open the till");'
    [episode] = episodes(passes("git diff && make 2>&1 | tail", f"{diff}\n{TWICE}\nmake: *** [shop] Error 1"))
    assert "multiple definition" in episode.headline


def test_a_name_that_untouched_code_lacks_is_no_slip():
    failed = fails("make", "cart.c:3:9: error: 'CLOCK_MONOTONIC' undeclared (first use in this function)", 2)
    include = edit("cart.c", "#include <stdio.h>", "#include <stdio.h>\n#include <time.h>")
    assert "+ #include <time.h>" in lesson(failed, include, passes("make"))["approach_summary"]


@pytest.mark.parametrize(("other", "is_kept"), [("long size = 1 / 0;", False), ("char *line;", True)])
def test_beside_other_errors_a_fix_keeps_only_the_related_edits_of_its_file(tmp_path, other, is_kept):
    source = f"{other}\n\nvoid ask()\n{{\n  gets(line);\n}}\n"
    work = Work(tmp_path / "shop", {"cart.c": source})
    work.run("make", "cart.c:5:3: error: 'gets' is deprecated\ntill.c:9:1: error: division by zero", 2)
    mended = source.replace("gets(line)", "fgets(line, 80, stdin)").replace(other, other.replace(";", "[80];"))
    work.run(f"{REWRITE}\nmake", "", files={"cart.c": mended})
    assert ("[80]" in work.lessons()[0].partition("\nAlso done")[0]) == is_kept


def test_a_search_for_errors_that_would_have_shown_the_failed_link_shows_it_gone():
    failed = fails("make", f"{TWICE}\ncollect2: error: ld returned 1 exit status", 2)
    extern = edit("cart.h", "int tax;", "extern int tax;")
    assert "+ extern int tax;" in lesson(failed, extern, fails("make 2>&1 | grep error", ""))["approach_summary"]


def test_the_guard_for_a_missing_function_belongs_with_its_check():
    failed = fails("make", "/usr/bin/ld: rand.o: undefined reference to `add_random'", 2)
    check = edit("configure.ac", "AC_CHECK_FUNCS(open)", "AC_CHECK_FUNCS(open add_random)")
    guard = edit("rand.c", "{", "{\n#ifdef SHOP_HAVE_ADD_RANDOM")
    assert "\n+ #ifdef SHOP_HAVE_ADD_RANDOM" in lesson(failed, check, guard, passes("make"))["approach_summary"]


def test_a_count_of_errors_is_no_message():
    counted = "make > make.log 2>&1; echo rc=$?; grep -c error: make.log"
    assert lesson(passes(counted, "rc=2\n1"), USE, passes("make")) == "the error's message was not seen"


def test_a_misspelt_name_is_a_slip_in_a_set_up_too():
    failed = fails("make", "cart.c:3:9: error: 'totl' undeclared (first use in this function)", 2)
    mended = edit("cart.c", "return totl;", "return total;")
    assert lesson(failed, mended, passes("make")) == "a slip that the error explains"


def test_a_folder_s_missing_build_file_is_not_the_project_s():
    missed = fails("cat tests/CMakeLists.txt", "cat: tests/CMakeLists.txt: No such file or directory")
    assert lesson(missed, passes("cat CMakeLists.txt", "project(shop)")) == "never passed"


@pytest.mark.parametrize(
    ("message", "is_feature"),
    [("'Till' was not declared in this scope", True), ("mismatched delete for 'Till'", False)],
)
def test_to_declare_a_name_is_the_work_in_hand_only_if_the_compiler_missed_it(message, is_feature):
    declared = edit("cart.hpp", "int tax;", "int tax;\nclass Till;")
    found = lesson(fails("make", f"cart.cpp:3:9: error: {message}", 2), declared, passes("make"))
    assert (found == "work in progress") == is_feature


@pytest.mark.parametrize(
    "steps",
    [
        [edit("Makefile", "-Wall -Werror", "-Wall"), passes("make")],
        [edit("Makefile", "-Wall", "-Wall -Wno-unused"), passes("make")],
        [edit("cart.c", "", '#pragma GCC diagnostic ignored "-Wunused"'), passes("make")],
        [passes("make CFLAGS=-w")],
    ],
)
def test_a_fatal_warning_is_not_fixed_by_switching_it_off(steps):
    assert lesson(fails("make", STOPPED, 2), *steps) == "a check was silenced"


def test_a_fatal_warning_s_fix_is_told_without_a_spare_copy_or_other_flags():
    steps = passes("cp cart cart.old"), USE, passes("make CFLAGS='-O0 -Werror'")
    assert lesson(fails("make CFLAGS='-O2 -Werror'", STOPPED, 2), *steps)["approach_summary"] == USED


def test_an_undeclared_name_points_to_a_new_header_in_its_file():
    error = "cart.c:9:5: error: 'CLOCK_MONOTONIC' undeclared (first use in this function)"
    steps = edit("cart.c", "", "#include <time.h>"), edit("tax.c", "int n;", "size_t n;"), passes("make")
    assert lesson(fails("make", error, 2), *steps)["approach_summary"].startswith("Edit cart.c:\n+ #include <time.h>")


def test_an_error_does_not_point_to_the_line_of_a_warning_beside_it(tmp_path):
    work = Work(tmp_path / "shop", {"cart.c": "int n;\n", "bootstrap": "autoheader\n"})
    log = "cart.c:1:5: warning: unused variable 'n'\nconfig.status: error: cannot find input file: 'Makefile.in'"
    work.run("./build.sh", log, 1)
    work.run(f"{REWRITE}\n./build.sh", "", files={"cart.c": "long m;\n", "bootstrap": "mkdir conf; autoheader\n"})
    assert "mkdir conf" in work.lessons()[0].partition("Also done")[0]


def test_counted_errors_are_seen_before_a_look_at_a_file():
    line = "make -k 2>&1 | grep error | sort | uniq -c; grep -n include README.md"
    assert [episode.headline for episode in episodes(passes(line, f"      2 {UNUSED}\n1:#include <time.h>"))] == [
        UNUSED
    ]


@pytest.mark.parametrize(
    "steps", [[passes("make CFLAGS=-w")], [edit("Makefile", "-Wall -Werror", "-Wall"), passes("make")]]
)
def test_an_edit_elsewhere_gets_no_credit_for_a_warning_that_was_switched_off(steps):
    elsewhere = edit("cart.c", "return 1;", "return 2;")
    assert lesson(fails("make", STOPPED, 2), elsewhere, *steps) == "a check was silenced"


@pytest.mark.parametrize(
    "error",
    [
        "cart.c:9:5: error: ISO C90 forbids mixed declarations and code [-Werror=declaration-after-statement]",
        "cart.c:9:5: error: 'CLOCK_MONOTONIC' undeclared (first use in this function)",
    ],
)
@pytest.mark.parametrize("beside", [[], [edit("cart.c", "", "#include <stdbool.h>")]])
def test_another_standard_is_a_fix(error, beside):
    steps = *beside, edit("Makefile", "-std=c89", "-std=gnu99"), passes("make")
    assert "-std=gnu99" in lesson(fails("make", error, 2), *steps)["approach_summary"].partition("Also done")[0]
