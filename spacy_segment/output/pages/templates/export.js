// The edited segments as the JSON that `--cuts` and `calibrate` read, and as chapters.

function download(source, segments) {
  const record = ({ start, end, title, pages, times, children }) => ({
    start_char: start,
    end_char: end,
    text: source.slice(start, end),
    title,
    page: pages?.[0],
    end_page: pages?.[1],
    start_time: times?.[0],
    end_time: times?.[1],
    subsegments: children?.map(record),
  });
  const name = `${data.name.replace(/\.\w{1,8}$/, "")}.cuts.json`;
  saveFile(name, jsonLine({ ...data.record, segments: segments.map(record) }), "application/json");
  return name;
}

// As output/chapters.py: the first starts at 0:00, and one too short joins its neighbour.
function toChapters(segments) {
  const { shortest, fewest } = data.chapters;
  const last = data.times.reduce((latest, [, end]) => Math.max(latest, end), 0);
  const timed = [{ start: 0, end: last, title: segments[0].title }];
  for (const {
    times: [start],
    title,
  } of segments.slice(1)) {
    if (start <= timed.at(-1).start || start >= last) continue;
    timed.at(-1).end = start;
    timed.push({ start, end: last, title });
  }
  let kept = timed.filter(({ start, end }) => Math.floor(end) - Math.floor(start) >= shortest);
  // Where that leaves too few, the longest move by the few seconds that make them chapters.
  if (kept.length < fewest && fewest <= Math.min(timed.length, last / shortest)) {
    const longest = timed.toSorted((a, b) => b.end - b.start - (a.end - a.start)).slice(0, fewest);
    kept = timed.filter((chapter) => longest.includes(chapter));
    kept.forEach((chapter, i) => {
      const latest = last - (fewest - i) * shortest;
      chapter.start = i && Math.min(Math.max(chapter.start, kept[i - 1].start + shortest), latest);
    });
  }
  return (kept.length ? kept : timed.slice(0, 1)).map(
    ({ start, title }, i) => `${formatTime(i && start)} ${title.replace(/[<>]/g, "")}\n`,
  );
}

// The dialog shows what was copied, and serves where the browser refuses the clipboard.
async function copyChapters() {
  // Until the reader has edited anything, chapters have the length that publishers give them.
  const isResized = edits.isUntouched && data.chapters.solution !== data.initial;
  if (isResized) choose(data.chapters.solution);
  const [chapters, dialog] = [toChapters(segments), one("dialog")];
  const { shortest, fewest } = data.chapters;
  const notes = [];
  try {
    await navigator.clipboard.writeText(chapters.join(""));
    notes.push(`Copied ${count(chapters.length, "chapter")}.`);
  } catch {
    notes.push("The browser refused to copy. Copy the selected lines yourself.");
  }
  if (isResized)
    notes.push("The page now shows them, for you to edit. Undo brings back its segments.");
  if (chapters.length < segments.length)
    notes.push(`Segments under ${shortest} seconds have joined a neighbour.`);
  if (chapters.length < fewest)
    notes.push(`YouTube shows chapters only if there are at least ${fewest}.`);
  one("p", dialog).textContent = notes.join(" ");
  Object.assign(one("textarea", dialog), {
    value: chapters.join(""),
    rows: Math.min(chapters.length + 1, 16),
  });
  dialog.showModal();
  one("textarea", dialog).select();
}
