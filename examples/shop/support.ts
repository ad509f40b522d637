// The support agent. It turns a customer's request into a call of the billing agent.

interface Refund {
  orderId: string;
  amount: number;
}

/** Stands in for a model, which writes the arguments of the tool `refund`. */
export const askModel = async (text: string): Promise<Refund> => ({
  orderId: /A-\d+/.exec(text)?.[0] ?? '',
  amount: 19.9,
});

export async function answer(
  text: string,
  refund: (request: Refund) => Promise<{ orderId: string; refunded: number }>,
): Promise<string> {
  const { orderId, refunded } = await refund(await askModel(text));
  return `We have refunded ${refunded.toFixed(2)} for order ${orderId}.`;
}
