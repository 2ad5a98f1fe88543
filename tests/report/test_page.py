"""The report, as a browser shows it and as a spreadsheet and a CI server read it."""

import csv
import json
import shutil
from xml.etree import ElementTree

import odometry_bag
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from conftest import ROOT

LANE = ROOT / "bags/lane-bag"
# For one canvas: the least and greatest x and y of the pixels near a colour, as shares of its size.
EXTENT = """
const [canvas, wanted] = arguments;
const {width, height} = canvas;
const {data} = canvas.getContext("2d").getImageData(0, 0, width, height);
const [xs, ys] = [[], []];
for (let at = 0; at < width * height; at++) {
  const isNear = (value, channel) => Math.abs(data[4 * at + channel] - value) < 6;
  if (data[4 * at + 3] > 100 && wanted.every(isNear)) {
    xs.push((at % width) / width);
    ys.push(Math.floor(at / width) / height);
  }
}
return xs.length ? [xs, ys].flatMap((all) => [Math.min(...all), Math.max(...all)]) : null;
"""
STOP, SLOW, RUN, BAD = (217, 83, 74), (242, 193, 78), (124, 192, 139), (201, 53, 43)
COMMANDED, ALLOWED = (139, 149, 161), (31, 111, 208)


def every(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def text(browser, selector="main"):
    return browser.find_element(By.CSS_SELECTOR, selector).text


def extent(browser, canvas, colour):
    return browser.execute_script(EXTENT, canvas, colour)


def test_the_demo_shows_each_stop_with_its_cause_its_frames_and_the_ground(
    browser, safety, tmp_path
):
    stops = json.loads(safety("demo", "--json"))["stops"]
    alone = shutil.copy(tmp_path / "out/demo-report.html", tmp_path / "alone.html")
    browser.get(alone.as_uri())
    assert text(browser, ".answer").startswith("3 stops after the start: 1 for an obstacle (front)")

    # It opens on the obstacle, which is ahead of the robot and inside the stopping zone.
    top = every(browser, ".top canvas")[0]
    robot, zone, point = (extent(browser, top, colour) for colour in (RUN, SLOW, BAD))
    assert robot[0] < 0.5 < robot[1] and robot[2] < 0.5 < robot[3]
    assert zone[2] < point[2] < robot[2] and point[0] < 0.5 < point[1]

    pictures = set()
    for row, stop in zip(every(browser, "#stops tbody tr"), stops, strict=True):
        row.click()
        assert text(browser, "#scene .cause") == stop["cause"]
        images = every(browser, "#scene img")
        assert [image.get_property("naturalWidth") for image in images] == [128, 128]
        pictures.add(images[0].get_attribute("src"))
    assert len(pictures) == len(stops)

    assert "stereo.covered (left) bad 2.0 s" in text(browser, "#checks")
    every(browser, "#checks summary")[0].click()
    plot = every(browser, "#checks details[open] canvas")[0]
    browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    assert extent(browser, plot, ALLOWED)


def test_the_timeline_zooms_and_leads_to_a_stop(browser, safety, tmp_path):
    stops = json.loads(safety("replay", LANE, "-o", "out", "--json"))["stops"]
    browser.get((tmp_path / "out/report.html").as_uri())
    modes, *_, speeds = every(browser, "#timeline canvas")
    assert extent(browser, speeds, COMMANDED) and extent(browser, speeds, ALLOWED)
    left, right, *_ = whole = extent(browser, modes, STOP)

    def point_at(share):
        offset = round((share - 0.5) * modes.size["width"])
        return ActionChains(browser, duration=0).move_to_element_with_offset(modes, offset, 0)

    point_at(right - 0.01).click().perform()
    assert text(browser, "#scene .cause") == stops[-1]["cause"]
    assert text(browser, "#tip").endswith("\nstop")
    point_at(left + 0.01).click_and_hold().move_by_offset(20, 0).release().perform()
    left, right, *_ = extent(browser, modes, STOP)
    assert right - left > 0.9
    every(browser, "#timeline button")[0].click()
    assert extent(browser, modes, STOP) == whole


def test_a_fleet_s_page_has_every_result_and_leads_to_each_stop(browser, safety, tmp_path):
    for name in ("a #1", "b?"):
        shutil.copytree(LANE, tmp_path / "bags" / name)
    (tmp_path / "bags/broken.mcap").write_text("junk")
    safety("replay", LANE, "--write-expect", "stops.yaml")
    options = ["--expect=stops.yaml", "--inject=drop:front@3..4", "--set=cameras=null", "--compare"]
    safety("replay", "bags", "-o", "out", *options, status=2)
    safety("merge", "out", "-o", "summary", status=2)
    browser.get((tmp_path / "summary/report.html").as_uri())
    assert "1 bag could not be evaluated" in text(browser)
    assert "Not as expected: 2 missed, 0 late, 2 false." in text(browser)
    assert text(browser, "#injected").count("front.timeout") == 2
    assert text(browser, "#baseline").count("gone") == 2

    every(browser, "#stops a")[1].click()
    assert text(browser, "h1") == "bags/a #1"
    assert text(browser, "#scene .cause").startswith("front.envelope: obstacle")
    assert "missed" in text(browser, "#score tbody") and "gone" in text(browser, "#baseline")
    assert "front.timeout" in text(browser, "#injected")


def test_hostile_names_stay_text(browser, safety, tmp_path):
    markup = "</script><img src=x onerror=document.title=1><!--<script>\"'&amp;]]>"
    formulas = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1", "\r=1+1", "a;=1+1", 'a",=1+1\n=1+1']
    name = "=" + markup.replace("/", "") + ".db3"
    others = [(text, text) for text in [markup, *formulas]]
    ticks = [*range(100), *range(130, 200)]
    odometry_bag.write(tmp_path / name, ticks, frame=markup, others=others)
    odometry_bag.write(tmp_path / "topic.db3", ticks, topic=markup)
    label = {"from": 5, "until": 6, "note": markup + "\x01"}
    (tmp_path / "stops.yaml").write_text(json.dumps({"stops": [label]}))
    safety("replay", name, "--expect=stops.yaml", "-o", "one", status=1)
    safety("replay", name, "topic.db3", "absent", "--expect=stops.yaml", "-o", "all", status=2)

    pages = list(tmp_path.glob("**/report.html"))
    assert len(pages) == 5
    for page in pages:
        browser.get(page.as_uri())
        assert markup in text(browser) or "absent" in page.parent.name
        assert (len(every(browser, "script")), every(browser, "img")) == (2, [])
    for table in tmp_path.glob("**/*.csv"):
        with table.open(newline="") as file:
            cells = [cell for row in csv.reader(file, quoting=csv.QUOTE_NONNUMERIC) for cell in row]
        assert not any(str(c).strip()[:1] in list("=+-@") for c in cells if isinstance(c, str))
    with (tmp_path / "one/topics.csv").open(newline="") as file:
        names = [row["name"] for row in csv.DictReader(file)]
    assert len(names) == len(others) + 1 and {markup, "'=1+1", "a;=1+1"} <= set(names)
    suites = ElementTree.parse(tmp_path / "all/junit.xml").getroot()
    assert suites[0].get("name") == name
    assert suites.find(".//failure").get("message").startswith(f"missed: {markup}")
    assert len(suites.findall(".//error")) >= 1


def test_an_hour_makes_a_small_page_that_loses_no_stop(browser, safety, tmp_path):
    ticks = [tick for tick in range(36_000) if not 50 <= tick % 100 < 65]
    odometry_bag.write(tmp_path / "hour.db3", ticks)
    safety("replay", "hour.db3", "--set=odometry.timeout=1", "-o", "out")
    page = tmp_path / "out/report.html"
    assert page.stat().st_size < 2_000_000
    browser.get(page.as_uri() + "#3597")
    assert text(browser, ".answer") == "360 stops after the start: 360 for odometry.timeout."
    assert "fault 3595." in text(browser, "#scene h3")
    assert len(every(browser, "*")) < 5000
