OPEN_FLOW = "---\nname: tidy\ndescription: x\nai-trigger: allow\n---\n{body}\n"


def open_workspace(project, name="roots/work", body="Tidy up."):
    """Returns a folder with the flow `tidy`, which an agent may start, and `closed`."""
    project.write(f"{name}/.agents/skills/tidy/SKILL.md", OPEN_FLOW.format(body=body))
    project.add_flow("closed", body, under=f"{name}/.agents/skills")
    return project.root / name
