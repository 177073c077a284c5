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

// As `to_chapters` in output/chapters.py.
function toChapters(segments) {
  const { shortest, fewest } = data.chapters;
  const last = data.times.reduce((latest, [, end]) => Math.max(latest, end), 0);
  const timed = [{ start: 0, title: segments[0].title }];
  for (const { times, title } of segments.slice(1))
    if (timed.at(-1).start < times[0] && times[0] < last) timed.push({ start: times[0], title });
  const lengths = timed.map(
    ({ start }, i) => Math.floor(timed[i + 1]?.start ?? last) - Math.floor(start),
  );
  const canStretch = fewest <= Math.min(timed.length, last / shortest);
  const n = Math.max(
    lengths.filter((length) => length >= shortest).length,
    canStretch ? fewest : 1,
  );
  const longest = [...lengths.keys()].sort((a, b) => lengths[b] - lengths[a]).slice(0, n);
  let time = 0;
  return longest.sort(ascending).map((index, i) => {
    const { start, title } = timed[index];
    time = i && Math.min(Math.max(Math.floor(start), time + shortest), last - (n - i) * shortest);
    return `${formatTime(time)} ${title.replace(/[<>]/g, "")}\n`;
  });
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
