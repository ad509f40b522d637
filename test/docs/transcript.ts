export interface FileStep {
  path: string;
  text: string;
}

export interface CommandStep {
  folder: string;
  command: string;
  status: number;
  /** Lines of its output, in order. Others may stand between them. */
  shown: string[];
}

function commandsOf(block: string): CommandStep[] {
  return block.split(/^(?=[\w/-]*\$ )/m).map((entry) => {
    const [first = '', ...rest] = entry.trimEnd().split('\n');
    const [, folder, command, status = 0] = /^([\w/-]*)\$ (.*?)(?: +# exits with (\d))?$/.exec(
      first,
    )!;
    const continued = rest.filter((line) => line.startsWith('> ')).map((line) => line.slice(2));
    return {
      folder: folder!,
      command: [command, ...continued].join('\n'),
      status: Number(status),
      shown: rest.slice(continued.length).filter(Boolean),
    };
  });
}

/** What a page has its reader do: run each `console` block, and save any other under its first line. */
export function stepsOf(blocks: { language: string; text: string }[]): (FileStep | CommandStep)[] {
  return blocks.flatMap<FileStep | CommandStep>(({ language, text }) => {
    if (language === 'console') return commandsOf(text);
    const path = /^(?:\/\/|#) (\S+)\n/.exec(text)?.[1];
    if (!path) throw new Error(`This block does not start with its path:\n${text}`);
    return { path, text };
  });
}
