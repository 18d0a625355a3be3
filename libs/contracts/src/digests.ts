export interface DigestRequest {
  /** Sends it too. */
  send?: boolean;
}

export interface Digest {
  text: string;
  sent: boolean;
  /** No channel or mail would carry it, so a review is only kept in the local outbox. */
  outbox_only: boolean;
}

export interface DigestEvents {
  /** A review is due. The alerter sends it as a notice of kind `digest`. */
  'digest.composed': {
    digest_id: string;
    from: string;
    until: string;
    text: string;
    /** The last event that it covers. Set only on the review that ends a period, not on one that a person sent. */
    through?: number;
    /** Set on the all-healthy digest, which follows the review when nothing is wrong. */
    all_healthy?: true;
  };
}
