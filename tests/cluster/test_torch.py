def test_splade_on_torch(torch, tmp_path):
    done = torch("pytest", "--quiet", "--tb=short", f"--basetemp={tmp_path}", "tests/cluster/torch_checks.py")
    assert done.returncode == 0, done.stdout + done.stderr
