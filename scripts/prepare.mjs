// npm runs this after it has installed a checkout, before it packs one, and when it installs one from a git URL.
import { installAndBuild } from "./common.mjs";

installAndBuild();
