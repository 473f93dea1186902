/** A datagram begins with its origin (2) and its destination (2). The rest belongs to the motes' hosts. */
export enum Datagram {
  DestinationOffset = 2,
  HeaderBytes = 4,
}
