import pytest


def steps(claims, text):
    return claims(f"# relay\n\n{text}\n", "step")


@pytest.mark.parametrize(
    "text",
    [
        "## Rotating keys\n\n1. Stop the relay.\n2. Start it again.",
        "1. Stop the relay.\n1. Start it again.",
        "1. Stop the relay.\n\n```sh\nstop\n```\n\nIt takes a minute.\n\n2. Start it again.",
        "1. Stop the relay.\n\n```sh\nstop\n```\n\n1. Start it again.",
        "## Step 1: Stop the relay.\n\nText.\n\n## Step 2: Start it again.\n\nText.",
        "## 1. Stop the relay.\n\nText.\n\n## 2. Start it again.\n\nText.",
        "**Step 1:** Stop the relay.\n\n**Step 2:** Start it again.",
        "| Step | Action |\n|---|---|\n| 1 | Stop the relay. |\n| 2 | Start it again. |",
    ],
)
def test_steps_are_numbered_in_order_however_they_are_written(claims, text):
    found = [(step.number, step.value) for step in steps(claims, text)]
    assert found == [("1", "Stop the relay."), ("2", "Start it again.")]


@pytest.mark.parametrize(
    "text", ["1、停止服务。\n2、在控制台点击保存。", "## 第一步：停止服务。\n\n## 第二步：在控制台点击保存。"]
)
def test_chinese_numbering_makes_steps(claims, text):
    found = [(step.number, step.value) for step in steps(claims, text)]
    assert found == [("1", "停止服务。"), ("2", "在控制台点击保存。")]


@pytest.mark.parametrize(
    "text",
    [
        "We can restrict traffic as follows:\n\n1. Block a client;\n2. Drop a request.",
        "There are two ways to install it:\n\n1. Use the package.\n2. Build from source.",
        "## Features\n\n1. Run anywhere\n2. Scale to zero",
        "## Prerequisites\n\n1. Install Go.\n2. Install Git.",
        "It has two parts:\n\n1. The core\n2. The plugins",
        "1. If you have a key, use it.\n2. If you have none, ask.",
        "## 1. Introduction\n\nText.\n\n## 2. Design\n\nText.",
        "有两种方式：\n\n1. 使用安装包。\n2. 编译源码。",
    ],
)
def test_numbering_alone_makes_no_procedure(claims, text):
    assert steps(claims, text) == []


def test_a_step_keeps_the_code_and_paragraphs_under_it(claims):
    one, two = "1. Stop it.\n\n```sh\nstop\n```\n\nIt takes a minute.", "2. Start it:\n\n```sh\nstart\n```"
    found = steps(claims, f"## Restart\n\n{one}\n\n{two}")
    assert [(step.procedure, step.quote) for step in found] == [("Restart", one), ("Restart", two)]


def test_a_step_gives_its_precondition_output_and_remedy(claims):
    text = "1. Once it is idle, stop it. You should see `ok`. If it fails, page the owner.\n2. Start it."
    step = steps(claims, text)[0]
    assert (step.precondition, step.output) == ("Once it is idle", "You should see `ok`.")
    assert step.on_failure == "If it fails, page the owner."
