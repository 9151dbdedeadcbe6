/** Draws a text with its baseline `y` points below the top of an A4 page. */
export function text(x, y, words, size = 12) {
  return `BT /F1 ${size} Tf ${x} ${842 - y} Td (${words.replace(/[()\\]/g, "\\$&")}) Tj ET\n`;
}

/** Draws a picture over the whole page, as a scanner does. */
export const SCAN = "q 595 0 0 842 0 0 cm /Im1 Do Q\n";

/** Writes a PDF. Each page is its drawing commands, and each outline entry is `[title, page index, y]`. */
export function pdf(pages, { title = "", outline = [], trailer = "" } = {}) {
  const stream = (keys, content) => `<<${keys}/Length ${content.length}>>\nstream\n${content}\nendstream`;
  const firstPage = 7;
  const pageRef = (index) => `${firstPage + index * 2} 0 R`;
  const firstEntry = firstPage + pages.length * 2;
  const resources = "/Resources<</Font<</F1 3 0 R>>/XObject<</Im1 4 0 R>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R/Outlines 5 0 R>>",
    `<</Type/Pages/Kids[${pages.map((_, index) => pageRef(index)).join(" ")}]/Count ${pages.length}>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    stream("/Subtype/Image/Width 2/Height 2/ColorSpace/DeviceGray/BitsPerComponent 8", "abcd"),
    outline.length > 0 ? `<</First ${firstEntry} 0 R>>` : "<<>>",
    `<</Title(${title})>>`,
    ...pages.flatMap((content, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]${resources}/Contents ${firstPage + index * 2 + 1} 0 R>>`,
      stream("", content),
    ]),
    ...outline.map(([heading, page, y], index) => {
      const next = index + 1 < outline.length ? `/Next ${firstEntry + index + 1} 0 R` : "";
      return `<</Title(${heading})/Parent 5 0 R/Dest[${pageRef(page)}/XYZ 0 ${842 - y} 0]${next}>>`;
    }),
  ];
  let file = "%PDF-1.4\n";
  let table = "0000000000 65535 f \n";
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const end = `trailer<</Size ${size}/Root 1 0 R/Info 6 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(`${file}xref\n0 ${size}\n${table}${end}`, "latin1");
}
