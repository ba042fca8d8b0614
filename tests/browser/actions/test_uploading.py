"""Files reach a page through fields, pickers and drops."""

import pytest

OUT = "<p role=status id=out></p>"


@pytest.fixture(autouse=True)
def files(project):
    (project / "my trip/day 2").mkdir(parents=True)
    (project / "my trip/a.txt").write_text("pears")
    (project / "my trip/day 2/é.txt").write_text("plums")


async def test_a_folder_field_takes_a_folder_and_nothing_out_of_reach(agent, project, tmp_path_factory):
    await agent.show(f"""{OUT}<label>Photo <input type=file></label><label>Album <input type=file webkitdirectory
        onchange="out.append([...this.files].map(f => f.webkitRelativePath).sort().join())"></label>""")

    assert "my trip/a.txt,my trip/day 2/é.txt" in await agent.act({"upload": "Album", "value": "my trip"})
    assert "takes one folder" in await agent.act({"upload": "Album", "value": "my trip/a.txt"})
    assert "is a folder" in await agent.act({"upload": "Photo", "value": "my trip"})
    (project / "my trip/link").symlink_to(tmp_path_factory.mktemp("outside"))
    assert "outside the project" in await agent.act({"upload": "Album", "value": "my trip"})


async def test_a_drop_zone_gets_files_and_folders(agent):
    await agent.show(f"""{OUT}<div id=zone style="padding:40px">Receipts</div><p>Small print</p><script>
        ondragover = ondrop = e => e.preventDefault();
        zone.ondrop = e => out.textContent = [...e.dataTransfer.items].map(i => i.webkitGetAsEntry())
            .map(each => `${{each.name}} ${{each.isDirectory}}`).join();
        </script>""")

    reply = await agent.act({"upload": "Receipts", "values": ["my trip/a.txt", "my trip/day 2"]})
    beside = await agent.act({"upload": "Small print", "value": "my trip/a.txt"})

    assert reply.startswith("OK"), reply
    assert "a.txt false,day 2 true" in reply
    assert beside.startswith("FAILED")
    assert "takes no dropped file" in beside


async def test_a_page_that_takes_no_drop_does_not_open_the_file(agent):
    await agent.show("<p>Plain</p>")

    assert "takes no dropped file" in await agent.act({"upload": "Plain", "value": "my trip/a.txt"})
    assert [tab.url[:4] for tab in agent.session.browser.tabs.values()] == ["http"]


async def test_a_picked_file_is_a_copy_and_what_is_written_is_a_download(agent, project):
    await agent.show(f"""{OUT}<button id=pick>Open</button><button id=save>Save</button><script>
        let handle;
        pick.onclick = async () => {{
          [handle] = await showOpenFilePicker();
          out.textContent = await (await structuredClone(handle).getFile()).text();
        }};
        save.onclick = async () => {{
          const to = await handle.createWritable();
          await to.write("figs");
          await to.close();
        }};
        </script>""")

    assert "it opens a file chooser" in await agent.act({"click": "Open"})
    assert 'status "pears"' in await agent.act({"upload": "Open", "value": "my trip/a.txt"})
    assert 'download "a.txt" saved' in await agent.act({"click": "Save"})
    assert (agent.session.settings.output_folder / "downloads/a.txt").read_text() == "figs"
    assert (project / "my trip/a.txt").read_text() == "pears"
    own_files = "navigator.storage.getDirectory().then(root => Array.fromAsync(root.keys()))"
    assert await agent.call("evaluate", function=own_files) == "[]"


async def test_folder_and_save_pickers_are_answered(agent):
    await agent.show(f"""{OUT}<button id=pick>Folder</button><button id=save>Export</button><script>
        pick.onclick = async () => {{
          const folder = await showDirectoryPicker();
          out.textContent = [folder.name, ...(await Array.fromAsync(folder.keys())).sort()].join();
        }};
        save.onclick = async () => new Blob(["[1]"]).stream().pipeTo(
          await (await showSaveFilePicker({{suggestedName: "plan.json"}})).createWritable());
        </script>""")

    assert "my trip,a.txt,day 2" in await agent.act({"upload": "Folder", "value": "my trip"})
    assert 'download "plan.json" saved' in await agent.act({"click": "Export"})
    assert (agent.session.settings.output_folder / "downloads/plan.json").read_text() == "[1]"


async def test_a_file_that_the_field_does_not_ask_for_is_told(agent):
    await agent.show("""<label>Photo <input type=file accept="image/*, .PDF"></label>
        <label>Notes <input type=file accept="image/*, .TXT"></label><label>Text <input type=file accept=text/*>""")

    assert 'would not offer "a.txt"' in await agent.act({"upload": "Photo", "value": "my trip/a.txt"})
    for field in ("Notes", "Text"):
        assert "would not offer" not in await agent.act({"upload": field, "value": "my trip/a.txt"})


async def test_files_that_a_widget_drops_without_a_word_are_told(agent):
    await agent.show(f"""{OUT}<label>Photos <input type=file multiple id=photos></label><script>
        photos.onchange = () => {{
            out.append(...[...photos.files].map(file => file.name).filter(name => name === "a.txt"));
            photos.value = "";
        }}</script>""")

    dropped = await agent.act({"upload": "Photos", "value": "my trip/day 2/é.txt"})
    partly = await agent.act({"upload": "Photos", "values": ["my trip/a.txt", "my trip/day 2/é.txt"]})
    kept = await agent.act({"upload": "Photos", "value": "my trip/a.txt"})

    assert dropped.startswith("FAILED")
    assert 'took "é.txt" out of the field' in dropped
    assert 'may not have kept "é.txt":' in partly
    assert kept.startswith("OK")
    assert "may not have kept" not in kept


async def test_a_widget_may_take_a_file_by_a_clock_of_its_own(agent):
    await agent.show("""<label>Notes <input type=file id=notes></label><script>let queue = [];
        setInterval(() => queue.length && fetch("/status/500", {method: "POST", body: queue.pop()}), 300);
        notes.onchange = () => { queue.push(notes.files[0]); notes.value = "" }</script>""")

    assert "POST /status/500 -> " in await agent.act({"upload": "Notes", "value": "my trip/a.txt"})


@pytest.mark.parametrize(("encoding", "is_told"), [("", True), ("enctype=multipart/form-data", False)])
async def test_a_form_that_would_send_only_the_name_is_told(agent, project, encoding, is_told):
    (project / "a.txt").write_text("Hi")
    await agent.show(f"<form method=POST {encoding}><label>Paper <input type=file name=paper></label></form>")

    assert ("not multipart" in await agent.act({"upload": "Paper", "value": "a.txt"})) is is_told
