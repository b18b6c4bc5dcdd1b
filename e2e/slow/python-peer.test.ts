import { testPeers } from "../cli/peer-cases.ts";
import { PYTHON_PEERS } from "../peers/index.ts";

testPeers(PYTHON_PEERS);
