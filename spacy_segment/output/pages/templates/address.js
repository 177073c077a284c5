// What the page shows is named after the "#" of its address, so links, Back and reloading work.

// Calls show(address, isReturn) now and at every change. On a return the browser restores the
// scroll position. Gives a function that goes to an address.
function followAddress(show) {
  // A notebook's frame has no address of its own: a link to "#..." would load the notebook.
  const hasAddress = location.href !== "about:srcdoc";

  function go(address, { replace = false } = {}) {
    const isNew = !replace && address !== location.hash.slice(1);
    if (hasAddress) history[isNew ? "pushState" : "replaceState"]("visited", "", `#${address}`);
    show(address, false);
  }

  function arrive() {
    const isReturn = history.state === "visited";
    if (hasAddress) history.replaceState("visited", "");
    show(location.hash.slice(1), isReturn);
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
