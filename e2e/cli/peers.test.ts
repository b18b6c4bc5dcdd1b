import { NODE_PEERS, ROUGH_PEERS } from "../peers/index.ts";
import { testPeers } from "./peer-cases.ts";

testPeers([...NODE_PEERS, ...ROUGH_PEERS]);
