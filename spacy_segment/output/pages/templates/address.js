// What the page shows is named after the "#" of its address, so links, Back and reloading work.

// Milliseconds of rest before the reader's place is noted. Browsers limit how often that may be.
const NOTING_PAUSE = 120;

// Calls show(address, isReturn) now and at every change, and gives a function that goes to an
// address. On a return the browser restores the scroll position. A page that draws each view anew
// does that itself: `places.note()` describes the reader's place, and `places.restore` gets it back.
function followAddress(show, places = null) {
  // A notebook's frame has no address of its own: a link to "#..." would load the notebook.
  const hasAddress = location.href !== "about:srcdoc";
  let timer;

  function note() {
    clearTimeout(timer);
    if (hasAddress) history.replaceState({ place: places?.note() }, "");
  }

  function go(address, { replace = false } = {}) {
    const isNew = !replace && address !== location.hash.slice(1);
    if (isNew) note();
    if (hasAddress) history[isNew ? "pushState" : "replaceState"]({}, "", `#${address}`);
    show(address, false);
  }

  function arrive() {
    const { state } = history;
    show(location.hash.slice(1), isGiven(state));
    if (state?.place) places.restore(state.place);
    note();
  }

  if (places && hasAddress) {
    history.scrollRestoration = "manual";
    const noteSoon = () => {
      clearTimeout(timer);
      timer = setTimeout(note, NOTING_PAUSE);
    };
    for (const type of ["scroll", "click"]) addEventListener(type, noteSoon, { capture: true });
    addEventListener("beforeunload", note);
  }
  addEventListener("popstate", arrive);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([download])");
    if (!link || (hasAddress && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
    event.preventDefault();
    go(link.getAttribute("href").slice(1));
  });
  arrive();
  return go;
}
