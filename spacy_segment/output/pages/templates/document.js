const nav = document.querySelector("nav");

// In a notebook's frame, a link to "#..." would load the notebook itself.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  const section = document.getElementById(link.hash.slice(1));
  scrollBy(0, section.getBoundingClientRect().top - 16);
  section.focus({ preventScroll: true });
});

// Point out, in the outline, the segment that crosses a line near the top of the window.
const observer = new IntersectionObserver(
  (entries) => {
    const reading = entries.findLast((entry) => entry.isIntersecting);
    if (!reading) return;
    const link = nav.querySelector(`[href="#${reading.target.id}"]`);
    nav.querySelector("[aria-current]")?.removeAttribute("aria-current");
    link.setAttribute("aria-current", "location");
    nav.scrollTop = link.offsetTop - nav.clientHeight / 2;
  },
  { root: document, rootMargin: "-5% 0px -94% 0px" },
);
document.querySelectorAll("section").forEach((section) => observer.observe(section));
