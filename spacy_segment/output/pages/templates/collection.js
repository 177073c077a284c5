const { documents, topics } = JSON.parse(document.getElementById("collection").textContent);
const one = (selector) => document.querySelector(selector);
const rows = document.querySelectorAll(".strips li");

// Users' text enters the page through textContent alone.
function makeCard(heading, segment, piece) {
  const card = one("template").content.firstElementChild.cloneNode(true);
  const [title, note, passage] = card.children;
  card.classList.add(piece.classList[0]);
  title.textContent = heading;
  note.textContent = [segment.times, segment.keywords].filter(Boolean).join(" · ");
  segment.passage.forEach((text, i) => (passage.children[i].textContent = text));
  return card;
}

// Show the segments that `choose` gives a heading, and fade the others in the strips.
function show(button, heading, note, choose) {
  const cards = new DocumentFragment();
  documents.forEach((doc, row) => {
    const pieces = rows[row].querySelector(".strip").children;
    doc.segments.forEach((segment, i) => {
      const cardHeading = choose(doc, segment, i);
      pieces[i].classList.toggle("faded", cardHeading === null);
      if (cardHeading !== null) cards.append(makeCard(cardHeading, segment, pieces[i]));
    });
  });
  one("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
  button.setAttribute("aria-pressed", true);
  one("main h2").textContent = heading;
  one("main .note").textContent = note;
  one(".cards").classList.toggle("whole", button.matches(".name"));
  one(".cards").replaceChildren(cards);
}

const findTopic = (id) => topics.find((topic) => topic.id === id);

function showTopic(id) {
  const lacking = documents.filter((doc) => !doc.segments.some((segment) => segment.topic === id));
  const { name, keywords } = findTopic(id);
  let note = lacking.length ? `Not in ${lacking.map((doc) => doc.title).join(", ")}` : "In every document";
  if (id === null) note = "Passages that match no topic of the other documents";
  show(one(`.legend [data-topic="${id}"]`), keywords ? `${name}: ${keywords}` : name, note, (doc, segment) =>
    segment.topic === id ? doc.title : null,
  );
}

function showDocument(row) {
  const chosen = documents[row];
  show(rows[row].querySelector(".name"), chosen.title, "The whole document", (doc, segment, i) =>
    doc === chosen ? (findTopic(segment.topic)?.name ?? `Segment ${i + 1}`) : null,
  );
}

document.addEventListener("click", ({ target }) => {
  const data = target.closest("[data-topic], [data-document]")?.dataset;
  if (data?.topic) showTopic(JSON.parse(data.topic));
  else if (data) showDocument(Number(data.document));
});

if (topics.length) showTopic(topics[0].id);
else if (documents.length) showDocument(0);
