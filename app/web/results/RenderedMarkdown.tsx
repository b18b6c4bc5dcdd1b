import { memo, type ReactNode, useState } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { isWebUrl } from "../../../protocol/http.ts";
import { Button } from "../ui/Button.tsx";
import { SafeLink } from "../ui/SafeLink.tsx";

const PLUGINS = [remarkGfm];

const COMPONENTS: Components = {
  a: ({ href, children }) => <SafeLink href={href}>{children}</SafeLink>,
  img: ({ src, alt }) => <Picture key={src} address={src ?? ""} alt={alt ?? ""} />,
  // The page's own headings stay above any that a server writes.
  h1: ({ children }) => <h3 data-size="large">{children}</h3>,
  h2: ({ children }) => <h3>{children}</h3>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

export default memo(function RenderedMarkdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      {/* Addresses pass unchanged: the two components above decide what may be opened or loaded. */}
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={(url) => url}>
        {text}
      </ReactMarkdown>
    </div>
  );
});

function Picture({ address, alt }: { address: string; alt: string }): ReactNode {
  const [isWanted, setWanted] = useState(false);
  if (isWanted || /^data:image\//i.test(address)) return <img src={address} alt={alt} referrerPolicy="no-referrer" />;
  if (!isWebUrl(address)) return <span className="muted">[image: {alt || address}]</span>;
  return (
    <Button
      title={address}
      onClick={(event) => {
        event.preventDefault(); // The image may be inside a link.
        setWanted(true);
      }}
    >
      Load image from {new URL(address).host}
    </Button>
  );
}
