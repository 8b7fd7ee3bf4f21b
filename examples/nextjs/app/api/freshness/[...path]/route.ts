// The dataset API and history are below the snapshot's address.
export { GET } from "../route";
