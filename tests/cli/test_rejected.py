from datetime import UTC, datetime, timedelta, timezone

STAGES = [f"--skip={stage}" for stage in ("chunk", "publish")]


def test_only_rejections_since_the_moment_fail_the_command(med):
    assert med("rejected").code == 0
    med("run", med.write("old.xml", "<article><front>"), *STAGES)
    between = datetime.now(UTC)
    assert med("rejected", "--since", between.isoformat()).out == "Nothing was rejected.\n"
    med("run", med.write("new.xml", "<article><body>"), *STAGES)
    assert med("rejected", "--json").json()["count"] == 2
    for same_moment in (between.astimezone(timezone(timedelta(hours=5))), between.replace(tzinfo=None)):
        result = med("rejected", "--since", same_moment.isoformat())
        assert (result.code, "new.xml" in result.out, "old.xml" in result.out) == (1, True, False)
    assert med("rejected", "--since", "last night").code == 2
